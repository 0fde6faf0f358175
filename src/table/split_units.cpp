#include "table/split_units.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "base/assert.hpp"
#include "table/row_hash.hpp"

namespace leanset {
namespace {

struct AgedRow {
  std::uint64_t age;
  Weight weight;
  std::int64_t label;
};

/// Integers that fall as the times rise. A double's bits rise with its magnitude, so those of a
/// negative time serve as they are, and those of any other are inverted below the sign.
Hashes ages_of(const Column& times) {
  Hashes ages(times.codes.size());
  for (std::size_t row = 0; row < ages.size(); ++row) {
    const Code code = times.codes[row];
    const auto bits =
        std::bit_cast<std::uint64_t>(code == missing_code ? -HUGE_VAL : times.numbers[code]);
    ages[row] = bits >> 63 ? bits : bits ^ (~std::uint64_t{0} >> 1);
  }
  return ages;
}

}  // namespace

Table unit_columns(Table table, SplitBy by) {
  LEANSET_ASSERT(by == SplitBy::rows || !table.metadata.empty());
  if (by == SplitBy::group) table.features = table.metadata;
  return table;
}

// Finds, bit by bit, the age at which each class passes its share. The rows of that very age go
// to the side that leaves the share nearer.
Flags choose_latest(const Communicator& comm, const Table& table, const std::vector<Weight>& totals,
                    double share) {
  const Hashes ages = ages_of(table.metadata.front());
  std::vector<AgedRow> rows(table.rows());
  for (Row row = 0; row < table.rows(); ++row) {
    rows[row] = {ages[row], table.weight(row), table.labels[row]};
  }
  const auto place = [](const AgedRow& row) { return std::pair(row.label, row.age); };
  std::ranges::sort(rows, {}, place);
  std::vector<Weight> sums{0};
  for (const AgedRow& row : rows) sums.push_back(sums.back() + row.weight);

  Hashes limits(totals.size());
  const auto younger_than_limits_plus = [&](std::uint64_t extra) {
    std::vector<Weight> weights(totals.size());
    for (std::int64_t label = 0; label < std::ssize(totals); ++label) {
      const auto sum_below = [&](std::uint64_t age) {
        return sums[std::ranges::lower_bound(rows, std::pair(label, age), {}, place) -
                    rows.begin()];
      };
      weights[label] = sum_below(limits[label] + extra) - sum_below(0);
    }
    comm.sum_each(weights);
    return weights;
  };
  for (std::uint64_t bit = std::uint64_t{1} << 63; bit != 0; bit >>= 1) {
    const auto weights = younger_than_limits_plus(bit);
    for (std::size_t label = 0; label < totals.size(); ++label) {
      if (weights[label] < share * totals[label]) limits[label] += bit;
    }
  }
  const auto without = younger_than_limits_plus(0);
  const auto with = younger_than_limits_plus(1);
  for (std::size_t label = 0; label < totals.size(); ++label) {
    limits[label] +=
        with[label] < totals[label] && without[label] + with[label] < 2 * share * totals[label];
  }
  Flags is_test(table.rows());
  for (Row row = 0; row < table.rows(); ++row) is_test[row] = ages[row] < limits[table.labels[row]];
  return is_test;
}

}  // namespace leanset
