#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "io/read.hpp"
#include "io/stream.hpp"
#include "io/text/header.hpp"

namespace leanset::io {

struct Wanted {
  std::string name;
  /// Numeric, nominal or unknown.
  Kind kind = Kind::unknown;
  /// Named by --keep: it stays, whatever it holds.
  bool is_kept = false;
  /// Its values may show it to be an address, a time or free text.
  bool may_be_text = false;
  /// If not empty, the dictionary to whose entries its numbers are rounded up.
  Array<double> steps;
};

struct LeftOut {
  std::string name;
  std::string reason;
};

enum class Purpose { training, testing, applying };

/// Which columns are read, by name, and as what.
struct Plan {
  Purpose purpose = Purpose::training;
  /// The first file, its layout and its columns. For other purposes, the training data's columns.
  std::string input;
  const Layout* layout = nullptr;
  std::vector<std::string> columns;

  std::string label;
  std::string coarse_label;
  Kind label_kind = Kind::unknown;
  /// Nothing but being last speaks for the label column.
  bool label_is_a_guess = false;
  std::vector<Wanted> features;
  std::optional<Wanted> aside;
  std::vector<LeftOut> left_out;
  bool ignores_weights = false;
  /// `reduce` wrote the file, so its columns are features even where binning made them equal.
  bool is_reduced = false;
};

/// The column that an option names, loosely or by its number from 1.
std::size_t require_column(const std::vector<std::string>& columns, const std::string& given,
                           std::string_view option);

Plan plan_training(const Header& header, const ReadOptions& options);
Plan plan_conforming(Purpose purpose, const std::vector<WantedFeature>& features,
                     const DataSummary& training, const ReadOptions& options);
/// The options for more files like the training data.
ReadOptions conforming_options(const DataSummary& training, ReadOptions options);

}  // namespace leanset::io
