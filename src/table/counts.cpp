#include "table/counts.hpp"

#include <algorithm>
#include <bit>
#include <memory>

#include "base/assert.hpp"
#include "base/sort.hpp"
#include "table/tally.hpp"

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

bool hardly_repeats(const Column& column, std::size_t rows) {
  return column.dictionary_size() > rows / 2 && column.dictionary_size() <= 4 * rows;
}

Counts sort_others(const Tally& tally, std::size_t values, std::size_t classes) {
  const auto place = [](const Count& count) {
    return std::uint64_t{count.code} << 16 | count.label;
  };
  if (std::ranges::adjacent_find(tally.others, std::greater_equal(), place) == tally.others.end()) {
    return tally.others;
  }
  return count_rows(tally.others.size(), values, classes,
                    [&](std::size_t i) { return tally.others[i]; });
}

/// Calls `use(count_of)`, for the rows of the table.
auto with_rows(const Table& table, std::size_t feature, auto use) {
  return table.features[feature].codes.visit([&](auto codes) {
    return use(
        [codes, labels = table.labels.data(), weights = table.weights.span()](std::size_t row) {
          return Count{codes[row], labels[row], weights.empty() ? 1 : weights[row]};
        });
  });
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
  Tally tally = tally_values(table, feature);
  return tally.singles.empty() ? std::move(tally.others) : list_counts(tally, table.classes.size());
}

Tally tally_values(const Table& table, std::size_t feature) {
  const Column& column = table.features[feature];
  const std::size_t values = column.dictionary_size();
  return with_rows(table, feature, [&](auto count_of) {
    Tally tally;
    if (!hardly_repeats(column, table.rows())) {
      tally.others = count_rows(table.rows(), values, table.classes.size(), count_of);
      return tally;
    }
    tally.singles.resize(values, no_class);
    const std::size_t rows = table.rows();
    for (std::size_t row = 0; row < rows; ++row) {
      constexpr std::size_t rows_ahead = 32;
      if (row + rows_ahead < rows)
        __builtin_prefetch(&tally.singles[count_of(row + rows_ahead).code]);
      const auto [code, label, weight] = count_of(row);
      LEANSET_ASSERT(label != no_class);
      tally.add(code, label, weight);
    }
    tally.others = sort_others(tally, values, table.classes.size());
    return tally;
  });
}

Counts list_counts(const Tally& tally, std::size_t classes) {
  const Counts others = sort_others(tally, tally.singles.size(), classes);
  Counts counts(tally.singles.size() + others.size());
  Count* next = counts.data();
  Code code = 0;
  const auto list_singles_before = [&](std::size_t end) {
    for (; code < end; ++code) {
      *next = {code, tally.singles[code], 1};
      next += tally.singles[code] != no_class ? 1 : 0;
    }
  };
  for (Count other : others) {
    const bool is_unlisted = code <= other.code;
    const ClassId single = tally.singles[other.code];
    list_singles_before(other.code + (single < other.label ? 1 : 0));
    if (is_unlisted && single == other.label) {
      ++other.weight;
      ++code;
    }
    *next++ = other;
  }
  list_singles_before(tally.singles.size());
  counts.resize(next - counts.data());
  return counts;
}

}  // namespace leanset
