#include "table/repeats.hpp"

#include <algorithm>
#include <numeric>

#include "base/random.hpp"

namespace leanset {
namespace {

constexpr std::size_t most_telling_features = 3;

/// Whether each hash occurs more than once.
std::vector<std::uint8_t> find_repeated(std::span<const std::uint64_t> hashes) {
  const std::vector<Row> first = HashIndex(hashes).find(hashes);
  std::vector<std::uint8_t> repeated(hashes.size());
  for (Row row = 0; row < first.size(); ++row) {
    if (first[row] != row) repeated[row] = repeated[first[row]] = 1;
  }
  return repeated;
}

std::vector<Row> rows_where(std::size_t count, auto holds) {
  std::vector<Row> rows;
  for (Row row = 0; row < count; ++row) {
    if (holds(row)) rows.push_back(row);
  }
  return rows;
}

/// Gives the rows for which `is_doubtful` holds the hash of all their features.
Hashes complete_hashes(const Table& table, Hashes hashes, HashBits bits, auto is_doubtful) {
  const std::vector<Row> rows = rows_where(table.rows(), is_doubtful);
  if (rows.size() > table.rows() / 2) return hash_features(table, bits);
  const Hashes complete = hash_features(take_rows(table, rows), bits);
  for (std::size_t at = 0; at < rows.size(); ++at) hashes[rows[at]] = complete[at];
  return hashes;
}

}  // namespace

std::vector<std::size_t> telling_features(const Communicator& comm, const Table& shard) {
  std::vector<std::int64_t> values(shard.features.size());
  std::ranges::transform(shard.features, values.begin(), &Column::dictionary_size);
  comm.sum_each(values);
  std::vector<std::size_t> features(values.size());
  std::iota(features.begin(), features.end(), 0);
  std::ranges::stable_sort(features, std::greater(), [&](std::size_t at) { return values[at]; });
  const std::int64_t rows = comm.sum(static_cast<std::int64_t>(shard.rows()));
  const bool tell = features.size() > most_telling_features && values[features.front()] > rows / 2;
  features.resize(tell ? most_telling_features : 0);
  return features;
}

Hashes hash_to_group(const Table& table, HashBits bits) {
  const std::vector<std::size_t> telling = telling_features(Communicator(), table);
  if (telling.empty()) return hash_features(table, bits);
  Hashes hashes = hash_features(take_features(table, telling), bits);
  const std::vector<std::uint8_t> repeated = find_repeated(hashes);
  return complete_hashes(table, std::move(hashes), bits, [&](Row row) { return repeated[row]; });
}

Hashes hash_to_match(const Table& training, const Table& test, HashBits bits) {
  const std::vector<std::size_t> telling = telling_features(Communicator(), training);
  if (telling.empty()) return hash_features(training, bits);
  Hashes hashes = hash_features(take_features(training, telling), bits);
  const Hashes test_hashes = hash_features(take_features(test, telling), bits);
  const std::vector<Row> found = HashIndex(test_hashes).find(hashes);
  return complete_hashes(training, std::move(hashes), bits,
                         [&](Row row) { return found[row] != HashIndex::none; });
}

std::vector<Row> rows_that_may_repeat(const Communicator& comm, const Table& shard) {
  const std::vector<std::size_t> telling = telling_features(comm, shard);
  if (telling.empty()) return all_rows(shard).rows;
  const Hashes hashes = hash_features(take_features(shard, telling));
  const auto owner = [&](std::uint64_t hash) { return scale_bits(hash, comm.size()); };
  std::vector<Hashes> parts(comm.size());
  for (const std::uint64_t hash : hashes) parts[owner(hash)].push_back(hash);
  parts = comm.all_to_all(parts);

  Hashes owned;
  for (const Hashes& part : parts) owned.insert(owned.end(), part.begin(), part.end());
  const std::vector<std::uint8_t> repeated = find_repeated(owned);
  std::vector<std::span<const std::uint8_t>> answers;
  for (std::size_t first = 0; const Hashes& part : parts) {
    first += answers.emplace_back(repeated.data() + first, part.size()).size();
  }
  const auto answered = comm.all_to_all(answers);
  std::vector<std::size_t> next(comm.size());
  return rows_where(shard.rows(), [&](Row row) {
    const std::size_t rank = owner(hashes[row]);
    return answered[rank][next[rank]++];
  });
}

}  // namespace leanset
