// A row that is unique in a few of its features is unique. So where some features hardly repeat,
// their hashes rule out most rows, whose other cells need be neither read nor sent.

#include "inspect/possible_duplicates.hpp"

#include <algorithm>
#include <numeric>

#include "base/joined.hpp"
#include "base/random.hpp"
#include "table/distinct.hpp"
#include "table/row_hash.hpp"

namespace leanset {
namespace {

/// The few features with the most values, or none if those are too few. All ranks get the same.
std::vector<std::size_t> most_varied_features(const Communicator& comm, const Table& shard) {
  constexpr std::size_t most_features = 4;
  std::vector<std::int64_t> entries(shard.features.size());
  std::ranges::transform(shard.features, entries.begin(),
                         [](const Column& column) { return column.numbers.size(); });
  comm.sum_each(entries);
  const std::int64_t rows = comm.sum(std::ssize(shard.labels));
  std::vector<std::size_t> features(entries.size());
  std::iota(features.begin(), features.end(), 0);
  std::ranges::stable_sort(features, std::greater(), [&](std::size_t at) { return entries[at]; });
  if (features.empty() || 3 * entries[features.front()] < rows) return {};
  features.resize(std::min(features.size(), most_features));
  return features;
}

/// For each hash, whether it occurs twice.
std::vector<std::uint8_t> mark_repeats(const Hashes& hashes) {
  const std::vector<Row> first = HashIndex(hashes).find(hashes);
  std::vector<std::uint8_t> repeats(hashes.size());
  for (Row row = 0; row < first.size(); ++row) {
    if (first[row] != row) repeats[row] = repeats[first[row]] = 1;
  }
  return repeats;
}

}  // namespace

std::optional<std::vector<Row>> find_possible_duplicates(const Communicator& comm,
                                                         const Table& shard) {
  const std::vector<std::size_t> features = most_varied_features(comm, shard);
  if (features.empty()) return std::nullopt;
  const Hashes hashes = hash_features(take_features(shard, features));

  // Each rank owns an equal part of the range of hashes, and answers for those that it is sent.
  const int ranks = comm.size();
  std::vector<Hashes> sent(ranks);
  for (const std::uint64_t hash : hashes) sent[scale_bits(hash, ranks)].push_back(hash);
  const std::vector<Hashes> received = comm.all_to_all(sent);
  const std::vector<std::uint8_t> repeats = mark_repeats(joined(received));
  std::vector<std::span<const std::uint8_t>> replies;
  for (std::size_t first = 0; const Hashes& part : received) {
    replies.push_back(std::span(repeats).subspan(first, part.size()));
    first += part.size();
  }
  const auto answers = comm.all_to_all(replies);

  std::vector<std::size_t> next(ranks);
  std::vector<Row> rows;
  for (Row row = 0; row < hashes.size(); ++row) {
    const std::size_t owner = scale_bits(hashes[row], ranks);
    if (answers[owner][next[owner]++] != 0) rows.push_back(row);
  }
  return rows;
}

}  // namespace leanset
