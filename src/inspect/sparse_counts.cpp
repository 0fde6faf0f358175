#include "inspect/sparse_counts.hpp"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "base/assert.hpp"
#include "base/sort.hpp"
#include "table/owners.hpp"
#include "table/unite.hpp"

namespace leanset {
namespace {

/// The class of each value's first row, and a key for each of the other rows.
struct ClassesByValue {
  static constexpr int class_bits = 16;
  std::vector<ClassId> first_class;
  std::vector<std::uint64_t> keys;

  explicit ClassesByValue(std::size_t values) : first_class(values, no_class) {}

  void add(std::uint64_t code, ClassId label) {
    if (first_class[code] == no_class) [[likely]] {
      first_class[code] = label;
    } else {
      keys.push_back(code << class_bits | label);
    }
  }

  SparseCounts count() && {
    for (std::size_t at = keys.size(); at-- > 0;) {
      const std::uint64_t code = keys[at] >> class_bits;
      const ClassId label = std::exchange(first_class[code], no_class);
      if (label != no_class) keys.push_back(code << class_bits | label);
    }
    sort_keys(keys);
    Counts repeated;
    for (std::size_t at = 0; at < keys.size(); ++at) {
      if (at == 0 || keys[at] != keys[at - 1]) {
        repeated.push_back(
            {static_cast<Code>(keys[at] >> class_bits), static_cast<ClassId>(keys[at]), 0});
      }
      ++repeated.back().weight;
    }
    return {std::move(first_class), std::move(repeated)};
  }
};

ClassesByValue classes_by_value(const Column& column, std::span<const ClassId> labels) {
  ClassesByValue classes(column.numbers.size());
  column.codes.visit([&](auto codes) {
    for (std::size_t row = 0; row < codes.size(); ++row) classes.add(codes[row], labels[row]);
  });
  return classes;
}

/// Joins what each rank has of a column.
ClassesByValue join_ranks(const UnitedDictionary& united, std::span<const Array<ClassId>> firsts,
                          std::span<const Array<std::uint64_t>> keys) {
  ClassesByValue all(united.numbers.size());
  for (std::size_t rank = 0; rank < firsts.size(); ++rank) {
    const Code* const new_code = united.new_codes[rank].data();
    for (std::size_t code = 0; const ClassId label : firsts[rank]) {
      if (label != no_class) all.add(new_code[code], label);
      ++code;
    }
    for (const std::uint64_t key : keys[rank]) {
      all.add(new_code[key >> ClassesByValue::class_bits], static_cast<ClassId>(key));
    }
  }
  return all;
}

}  // namespace

std::vector<bool> have_sparse_counts(const Communicator& comm, const Table& shard) {
  std::vector<std::int64_t> entries(shard.features.size());
  std::ranges::transform(shard.features, entries.begin(),
                         [](const Column& column) { return column.numbers.size(); });
  comm.sum_each(entries);
  const std::int64_t rows = comm.sum(std::ssize(shard.labels));
  const bool has_weights = comm.sum(std::ssize(shard.weights)) > 0;
  std::vector<bool> sparse(entries.size());
  for (std::size_t at = 0; at < entries.size(); ++at) {
    sparse[at] = !has_weights && 4 * entries[at] > 3 * rows;
  }
  return sparse;
}

void for_each_sparse_feature(const Communicator& comm, const Table& shard,
                             const std::function<void(std::size_t feature, const Column& column,
                                                      const SparseCounts&)>& use) {
  LEANSET_ASSERT(shard.weights.empty() && std::ranges::count(shard.labels, no_class) == 0);
  const std::size_t batch = columns_in_a_batch(comm, comm.sum(std::ssize(shard.labels)));
  for (std::size_t first = 0; first < shard.features.size(); first += batch) {
    std::vector<Array<double>> own_numbers;
    std::vector<Array<ClassId>> own_firsts;
    std::vector<Array<std::uint64_t>> own_keys;
    for (std::size_t at = first; at < std::min(first + batch, shard.features.size()); ++at) {
      ClassesByValue classes = classes_by_value(shard.features[at], shard.labels.span());
      own_numbers.push_back(shard.features[at].numbers);
      own_firsts.emplace_back(std::move(classes.first_class));
      own_keys.emplace_back(std::move(classes.keys));
    }
    const auto numbers = send_to_owners(comm, own_numbers);
    const auto firsts = send_to_owners(comm, own_firsts);
    const auto keys = send_to_owners(comm, own_keys);
    for (std::size_t item = 0; item < numbers.size(); ++item) {
      const std::size_t feature = first + item * comm.size() + comm.rank();
      const UnitedDictionary united = unite(numbers[item]);
      use(feature, {.name = shard.features[feature].name, .numbers = united.numbers},
          join_ranks(united, firsts[item], keys[item]).count());
    }
  }
}

}  // namespace leanset
