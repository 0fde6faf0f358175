#pragma once

#include <optional>
#include <string_view>

#include "io/text/cells.hpp"

namespace leanset::io {

/// The mark of a number such as 1,234 or 1.234, which may as well group thousands.
enum class DoubtfulMark { none, comma, point };

struct CellNumber {
  /// With any mark taken to start the fraction.
  double value;
  DoubtfulMark mark = DoubtfulMark::none;
};

/// What a table's cells have shown of whether a comma or a point starts the fraction.
struct Notation {
  bool decimal_comma = false;
  /// A point that cannot group thousands, as in 0.5 or 1.25.
  bool decimal_point = false;
  bool point_among_semicolons = false;
  bool doubtful_without_semicolons = false;

  /// Reads a cell's text as a number, and takes note of what it shows.
  std::optional<CellNumber> read(std::string_view text, const Dialect& dialect);
  /// Whether the cells leave the mark in doubt. Its numbers must then be refused.
  bool may_group(DoubtfulMark mark) const;
};

}  // namespace leanset::io
