#include <algorithm>
#include <numeric>

#include "table/counts.hpp"
#include "table/owners.hpp"
#include "table/tally.hpp"
#include "table/unite.hpp"

namespace leanset {
namespace {

/// The parts of a batch's tallies, as they travel: by feature, and on the owner also by rank.
template <template <class> class Each>
struct Tallies {
  std::vector<Each<double>> numbers;
  std::vector<Each<ClassId>> singles;
  std::vector<Each<Count>> others;
};

template <class T>
using FromRanks = std::vector<Array<T>>;

Tallies<FromRanks> tally_for_owners(const Communicator& comm, const Table& shard, std::size_t first,
                                    std::size_t end) {
  Tallies<Array> own;
  for (std::size_t feature = first; feature < end; ++feature) {
    Tally tally = tally_values(shard, feature);
    own.numbers.push_back(shard.features[feature].numbers);
    own.singles.emplace_back(std::move(tally.singles));
    own.others.emplace_back(std::move(tally.others));
  }
  return {send_to_owners(comm, own.numbers), send_to_owners(comm, own.singles),
          send_to_owners(comm, own.others)};
}

/// Gives a numeric column the dictionary of all shards.
Tally merge_tallies(const Tallies<FromRanks>& parts, std::size_t item, Column& column) {
  UnitedDictionary united;
  if (column.is_numeric()) {
    united = unite(parts.numbers[item]);
    column.numbers = united.numbers;
  }
  Tally tally{.singles = std::vector<ClassId>(column.dictionary_size(), no_class)};
  for (std::size_t rank = 0; rank < parts.singles[item].size(); ++rank) {
    const Code* const new_codes = column.is_numeric() ? united.new_codes[rank].data() : nullptr;
    const auto new_code = [=](Code code) { return new_codes != nullptr ? new_codes[code] : code; };
    for (Code code = 0; const ClassId label : parts.singles[item][rank]) {
      if (label != no_class) tally.add(new_code(code), label, 1);
      ++code;
    }
    for (const auto [code, label, weight] : parts.others[item][rank]) {
      tally.others.push_back({new_code(code), label, weight});
    }
  }
  return tally;
}

}  // namespace

void for_each_owned_feature(
    const Communicator& comm, const Table& shard,
    const std::function<void(std::size_t feature, const Column& column, const Counts&)>& use) {
  const std::size_t features = shard.features.size();
  std::vector<std::int64_t> entries(features);
  std::ranges::transform(shard.features, entries.begin(), &Column::dictionary_size);
  comm.sum_each(entries);
  for (std::size_t first = 0, end = 0; first < features; first = end) {
    // A batch grows while its largest feature allows.
    std::int64_t largest = 0;
    for (; end < features; ++end) {
      largest = std::max(largest, entries[end]);
      if ((end - first) % comm.size() == 0 && end - first >= columns_in_a_batch(comm, largest))
        break;
    }
    const Tallies<FromRanks> parts = tally_for_owners(comm, shard, first, end);
    for (std::size_t item = 0; item < parts.numbers.size(); ++item) {
      const std::size_t feature = first + item * comm.size() + comm.rank();
      Column column = shard.features[feature];
      column.codes = {};
      const Counts counts = list_counts(merge_tallies(parts, item, column), shard.classes.size());
      use(feature, column, counts);
    }
  }
}

}  // namespace leanset
