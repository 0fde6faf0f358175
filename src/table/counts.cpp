// Counts a column's values by class. A small table is counted in a dense array. Where that would
// have more cells than twice the rows, the rows are packed into integer keys and sorted instead, so
// the cost follows the rows and not values x classes.

#include "table/counts.hpp"

#include <algorithm>
#include <bit>
#include <memory>

#include "base/assert.hpp"
#include "base/sort.hpp"
#include "table/owners.hpp"
#include "table/unite.hpp"

namespace leanset {
namespace {

/// Sorts keys of the form (code, class, weight - 1).
template <class Key>
Counts count_by_sorting(std::size_t rows, int class_bits, int weight_bits, auto count_of) {
  std::vector<Key> keys(rows);
  for (std::size_t i = 0; i < rows; ++i) {
    const Count count = count_of(i);
    LEANSET_ASSERT(count.label != no_class);
    keys[i] = ((Key{count.code} << class_bits | count.label) << weight_bits) | (count.weight - 1);
  }
  sort_keys(keys);
  const auto low = [](Key key, int bits) { return key & ((Key{1} << bits) - 1); };
  std::size_t cells = rows > 0 ? 1 : 0;
  for (std::size_t i = 1; i < rows; ++i) cells += (keys[i] ^ keys[i - 1]) >> weight_bits != 0;
  Counts counts(cells);
  for (std::size_t i = 0, place = 0; i < rows; ++i) {
    const Key cell = keys[i] >> weight_bits;
    place += i > 0 && cell != keys[i - 1] >> weight_bits;
    counts[place].code = cell >> class_bits;
    counts[place].label = low(cell, class_bits);
    counts[place].weight += low(keys[i], weight_bits) + 1;
  }
  return counts;
}

/// `count_of(i)` is the i-th of `rows` rows, as a Count.
Counts count_rows(std::size_t rows, std::size_t values, std::size_t classes, auto count_of) {
  if (values * classes > 2 * rows) {
    Weight any_bits = 0;
    for (std::size_t i = 0; i < rows; ++i) any_bits |= count_of(i).weight - 1;
    const int weight_bits = std::bit_width(static_cast<std::uint64_t>(any_bits));
    const int class_bits = std::bit_width(classes - 1);
    const int bits = std::bit_width(values) + class_bits + weight_bits;
    if (bits <= 32) return count_by_sorting<std::uint32_t>(rows, class_bits, weight_bits, count_of);
    if (bits <= 64) return count_by_sorting<std::uint64_t>(rows, class_bits, weight_bits, count_of);
  }
  std::vector<Weight> cells(values * classes);
  for (std::size_t i = 0; i < rows; ++i) {
    const Count count = count_of(i);
    LEANSET_ASSERT(count.label != no_class);
    cells[count.code * classes + count.label] += count.weight;
  }
  return list_counts(cells, classes);
}

/// Adds up the counts that each rank has of a column, and gives a numeric column the dictionary of
/// all ranks.
Counts merge_counts(std::span<const Array<Count>> parts,
                    std::span<const Array<double>> dictionaries, std::size_t classes,
                    Column& column) {
  UnitedDictionary united;
  if (column.is_numeric()) {
    united = unite(dictionaries);
    column.numbers = united.numbers;
  }
  Counts all;
  for (std::size_t rank = 0; rank < parts.size(); ++rank) {
    for (const auto [code, label, weight] : parts[rank]) {
      all.push_back({column.is_numeric() ? united.new_codes[rank][code] : code, label, weight});
    }
  }
  return count_rows(all.size(), column.dictionary_size(), classes,
                    [&](std::size_t i) { return all[i]; });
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
                      [&](std::size_t i) {
                        const Row row = sample.rows[i];
                        return Count{codes[row], table.labels[row], sample.weights[i]};
                      });
  });
}

Counts count_values(const Table& table, std::size_t feature) {
  const Column& column = table.features[feature];
  return column.codes.visit([&](auto codes) {
    return count_rows(
        table.rows(), column.dictionary_size(), table.classes.size(),
        [codes, labels = table.labels.data(), weights = table.weights.span()](std::size_t row) {
          return Count{codes[row], labels[row], weights.empty() ? 1 : weights[row]};
        });
  });
}

void for_each_owned_feature(
    const Communicator& comm, const Table& shard,
    const std::function<void(std::size_t feature, const Column& column, const Counts&)>& use) {
  const std::size_t features = shard.features.size();
  const auto without_rows = [&](std::size_t feature) {
    Column column = shard.features[feature];
    column.codes = {};
    return column;
  };
  if (comm.size() == 1) {
    for (std::size_t feature = 0; feature < features; ++feature) {
      use(feature, without_rows(feature), count_values(shard, feature));
    }
    return;
  }
  std::vector<std::int64_t> entries(features);
  std::ranges::transform(shard.features, entries.begin(), &Column::dictionary_size);
  comm.sum_each(entries);
  for (std::size_t first = 0, end = 0; first < features; first = end) {
    // A batch takes one more feature for each rank while its largest dictionary allows.
    std::vector<Array<Count>> own_counts;
    std::vector<Array<double>> own_numbers;
    for (std::int64_t largest = 0; end < features; ++end) {
      largest = std::max(largest, entries[end]);
      const std::size_t size = end - first;
      if (size % comm.size() == 0 && size >= columns_in_a_batch(comm, largest)) break;
      own_counts.emplace_back(count_values(shard, end));
      own_numbers.push_back(shard.features[end].numbers);
    }
    const auto counts = send_to_owners(comm, own_counts);
    const auto numbers = send_to_owners(comm, own_numbers);
    for (std::size_t item = 0; item < counts.size(); ++item) {
      const std::size_t feature = first + item * comm.size() + comm.rank();
      Column column = without_rows(feature);
      const Counts merged = merge_counts(counts[item], numbers[item], shard.classes.size(), column);
      use(feature, column, merged);
    }
  }
}

}  // namespace leanset
