#include "table/fingerprint.hpp"

#include "base/random.hpp"
#include "table/distinct.hpp"

namespace leanset {

std::uint64_t fingerprint(const Table& table, std::uint64_t print) {
  const auto add = [&](std::uint64_t value) { print = Random(print, value).bits(); };
  for (const std::string& name : table.classes) {
    for (const char letter : name) add(letter);
    add(name.size());
  }
  for (const Column& column : table.features) add(column.words.size());
  const std::vector<std::uint64_t> hashes = hash_features(table);
  for (Row row = 0; row < table.rows(); ++row) {
    add(scramble(hashes[row] + table.labels[row]) + table.weight(row));
  }
  return print;
}

}  // namespace leanset
