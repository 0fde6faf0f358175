#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "leanset/table.hpp"

namespace leanset {

/// How unusual a row's values are among normal rows: the sum, over its features, of minus the
/// logarithm of the share of normal rows in the same bin (Goldstein and Dengel, "Histogram-based
/// outlier score", 2012). A category is a bin, and so are the numbers between two powers of two.
class Rarity {
 public:
  /// It looks at the normal rows.
  explicit Rarity(const Table& training);

  /// For these rows of a conforming table. They are integers, so equal rows get equal sums.
  std::vector<std::uint32_t> of(const Table& table, std::span<const Row> rows) const;

 private:
  /// [feature][bin], in sixteenths of a bit. The last bin stands for every unseen category.
  std::vector<std::vector<std::uint16_t>> costs_;
};

}  // namespace leanset
