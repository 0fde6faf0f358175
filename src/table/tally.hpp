#pragma once

#include <cstddef>
#include <vector>

#include "table/counts.hpp"

namespace leanset {

/// Counts for values that hardly repeat. Each code has a place for one row, and only the rows that
/// find theirs taken need sorting.
struct Tally {
  /// By code: the class of one row that counts once, or `no_class`.
  std::vector<ClassId> singles;
  /// The other rows, in any order.
  Counts others;

  void add(Code code, ClassId label, Weight weight) {
    if (weight == 1 && singles[code] == no_class) [[likely]] {
      singles[code] = label;
    } else {
      others.push_back({code, label, weight});
    }
  }
};

/// It has no singles, unless the feature's values hardly repeat. The others are a `Counts` list.
Tally tally_values(const Table& table, std::size_t feature);

Counts list_counts(const Tally& tally, std::size_t classes);

}  // namespace leanset
