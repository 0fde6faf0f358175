#include "leanset/table/counts.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <memory>

#include "leanset/base/sort.hpp"
#include "table/merge.hpp"

namespace leanset {
namespace {

void add(Counts& counts, Code code, ClassId label, Weight weight) {
  if (!counts.empty() && counts.back().code == code && counts.back().label == label) {
    counts.back().weight += weight;
  } else {
    counts.push_back({code, label, weight});
  }
}

/// Sorts keys of the form (code, class, weight - 1).
template <class Key>
Counts count_by_sorting(std::size_t rows, int class_bits, int weight_bits, auto count_of) {
  std::vector<Key> keys(rows);
  for (std::size_t i = 0; i < rows; ++i) {
    const Count count = count_of(i);
    keys[i] = ((Key{count.code} << class_bits | count.label) << weight_bits) | (count.weight - 1);
  }
  sort_keys(keys);
  Counts counts;
  counts.reserve(rows);
  const auto low = [](Key key, int bits) { return key & ((Key{1} << bits) - 1); };
  for (const Key key : keys) {
    const Key cell = key >> weight_bits;
    add(counts, cell >> class_bits, low(cell, class_bits), low(key, weight_bits) + 1);
  }
  return counts;
}

/// `count_of(i)` is the i-th of `rows` rows, as a Count.
Counts count_rows(std::size_t rows, std::size_t values, std::size_t classes,
                  std::span<const Weight> weights, auto count_of) {
  if (values * classes > 2 * rows) {
    Weight any_bits = 0;
    for (const Weight weight : weights) any_bits |= weight - 1;
    const int weight_bits = std::bit_width(static_cast<std::uint64_t>(any_bits));
    const int class_bits = std::bit_width(classes - 1);
    const int bits = std::bit_width(values) + class_bits + weight_bits;
    if (bits <= 32) return count_by_sorting<std::uint32_t>(rows, class_bits, weight_bits, count_of);
    if (bits <= 64) return count_by_sorting<std::uint64_t>(rows, class_bits, weight_bits, count_of);
  }
  std::vector<Weight> cells(values * classes);
  for (std::size_t i = 0; i < rows; ++i) {
    const Count count = count_of(i);
    cells[count.code * classes + count.label] += count.weight;
  }
  return list_counts(cells, classes);
}

/// A count as it travels between shards, whose numeric codes differ.
struct ValueCount {
  double value;  ///< the number, or the nominal code; -infinity if missing
  ClassId label;
  Weight weight;
};

std::vector<ValueCount> count_for_owner(const Table& shard, std::size_t feature) {
  const Column& column = shard.features[feature];
  const Counts counts = count_values(shard, feature);
  std::vector<ValueCount> sent;
  sent.reserve(counts.size());
  for (const auto [code, label, weight] : counts) {
    const double value = column.is_numeric() ? column.numbers[code] : code;
    sent.push_back({code == missing_code ? -INFINITY : value, label, weight});
  }
  return sent;
}

struct OwnedFeature {
  std::size_t feature;
  Column column;
  Counts counts;
};

OwnedFeature merge_counts(const Table& shard, std::size_t feature,
                          std::vector<std::vector<ValueCount>> parts) {
  const auto merged = merge_sorted(std::move(parts), [](const ValueCount& a, const ValueCount& b) {
    return a.value != b.value ? a.value < b.value : a.label < b.label;
  });
  OwnedFeature owned{feature, shard.features[feature]};
  owned.column.codes = {};
  owned.counts.reserve(merged.size());
  const bool numeric = owned.column.is_numeric();
  std::vector<double> numbers{NAN};
  for (const auto [value, label, weight] : merged) {
    Code code = missing_code;
    if (std::isfinite(value)) {
      if (numeric && value != numbers.back()) numbers.push_back(value);
      code = numeric ? static_cast<Code>(numbers.size() - 1) : static_cast<Code>(value);
    }
    add(owned.counts, code, label, weight);
  }
  if (numeric) owned.column.numbers = std::move(numbers);
  return owned;
}

}  // namespace

Counts list_counts(std::span<const Weight> cells, std::size_t classes) {
  // Which cells are zero is unpredictable, so every cell is noted and the zeros are overwritten.
  const auto places = std::make_unique_for_overwrite<std::uint64_t[]>(cells.size() + 1);
  std::uint64_t* next = places.get();
  std::uint64_t first_place = 0;
  for (const Weight* cell = cells.data(); cell != cells.data() + cells.size();
       first_place += 1 << 16) {
    for (std::uint64_t place = first_place; place < first_place + classes; ++place) {
      *next = place;
      next += *cell++ != 0 ? 1 : 0;
    }
  }
  Counts counts(next - places.get());
  for (std::size_t i = 0; i < counts.size(); ++i) {
    const Code code = places[i] >> 16;
    const auto label = static_cast<ClassId>(places[i]);
    counts[i] = {code, label, cells[code * classes + label]};
  }
  return counts;
}

Counts count_values(const Table& table, std::size_t feature, const Sample& sample) {
  const Column& column = table.features[feature];
  return column.codes.visit([&](auto codes) {
    return count_rows(sample.rows.size(), column.dictionary_size(), table.classes.size(),
                      sample.weights, [&](std::size_t i) {
                        const Row row = sample.rows[i];
                        return Count{codes[row], table.labels[row], sample.weights[i]};
                      });
  });
}

Counts count_values(const Table& table, std::size_t feature) {
  const Column& column = table.features[feature];
  return column.codes.visit([&](auto codes) {
    return count_rows(
        table.rows(), column.dictionary_size(), table.classes.size(), table.weights.span(),
        [&](std::size_t row) { return Count{codes[row], table.labels[row], table.weight(row)}; });
  });
}

void for_each_owned_feature(
    const Communicator& comm, const Table& shard,
    const std::function<void(std::size_t feature, const Column& column, const Counts&)>& use) {
  // Small features are put by and used together, so that ranks do not wait at each exchange.
  constexpr std::size_t most_counts_put_by = 1 << 19;
  std::vector<OwnedFeature> put_by;
  std::size_t counts_put_by = 0;
  const std::size_t features = shard.features.size();
  for (std::size_t first = 0; first < features; first += comm.size()) {
    std::vector<std::vector<ValueCount>> parts(comm.size());
    for (std::size_t owner = 0; owner < parts.size() && first + owner < features; ++owner) {
      parts[owner] = count_for_owner(shard, first + owner);
    }
    parts = comm.all_to_all(parts);
    if (first + comm.rank() < features) {
      put_by.push_back(merge_counts(shard, first + comm.rank(), std::move(parts)));
      counts_put_by += put_by.back().counts.size();
    }
    if (counts_put_by > most_counts_put_by || first + comm.size() >= features) {
      for (const OwnedFeature& owned : put_by) use(owned.feature, owned.column, owned.counts);
      put_by.clear();
      counts_put_by = 0;
    }
  }
}

}  // namespace leanset
