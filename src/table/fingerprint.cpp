#include "table/fingerprint.hpp"

#include <numeric>

#include "base/random.hpp"
#include "table/distinct.hpp"
#include "table/row_hash.hpp"

namespace leanset {

std::uint64_t fingerprint(const Table& table, std::uint64_t print) {
  const auto add = [&](std::uint64_t value) { print = Random(print, value).bits(); };
  for (const std::string& name : table.classes) {
    for (const char letter : name) add(letter);
    add(name.size());
  }
  if (table.further_normal_classes > 0) add(table.further_normal_classes);
  for (const Column& column : table.features) add(column.words.size());
  const std::vector<std::uint64_t> hashes = hash_features(table);
  for (Row row = 0; row < table.rows(); ++row) {
    add(scramble(hashes[row] + table.labels[row]) + table.weight(row));
  }
  return print;
}

std::uint64_t shard_fingerprint(const Communicator& comm, const Shard& shard, bool with_order) {
  const Table& table = shard.table;
  const Hashes features = hash_rows(table.features, table.rows());
  const Hashes metadata = hash_rows(table.metadata, table.rows());
  std::uint64_t sum = 0;
  Row row = 0;
  for (const Run& run : shard.runs) {
    for (std::uint64_t position = run.first; position < run.end(); ++position, ++row) {
      sum += Random(features[row], metadata[row], table.labels[row], table.weight(row),
                    with_order ? position : 0)
                 .bits();
    }
  }
  const std::vector<std::uint64_t> sums = comm.all_gather_one(sum);
  return std::reduce(sums.begin(), sums.end()) + table.further_normal_classes;
}

}  // namespace leanset
