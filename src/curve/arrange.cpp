// Traffic is sparse: most cells of a column hold its commonest value, and learners branch on
// whether a cell does. Sorting the rows once by their pattern of unusual cells makes those branches
// predictable in every trial. Samples are drawn in this order, so changing it changes the results.

#include "curve/arrange.hpp"

#include <utility>

#include "base/random.hpp"
#include "base/sort.hpp"
#include "parallel/host_memory.hpp"
#include "table/commonest.hpp"
#include "table/shard.hpp"

namespace leanset {
namespace {

/// A key is the class (16 bits), the number of unusual cells (7), a hash of which (9), and the row.
void write_keys(const Table& table, std::span<const Code> commonest, Run part,
                std::span<std::uint64_t> keys) {
  std::vector<std::uint16_t> patterns(part.count);
  std::vector<std::uint8_t> counts(part.count);
  for (std::size_t feature = 0; feature < table.features.size(); ++feature) {
    const auto mark = static_cast<std::uint16_t>(scramble(feature + 1));
    table.features[feature].codes.visit([=, usual = commonest[feature], patterns = patterns.data(),
                                         counts = counts.data()](auto codes) {
      for (std::size_t i = 0; i < part.count; ++i) {
        const bool unusual = codes[part.first + i] != usual;
        patterns[i] += unusual ? mark : 0;
        counts[i] += unusual ? 1 : 0;
      }
    });
  }
  for (std::size_t i = 0, row = part.first; i < part.count; ++i, ++row) {
    const std::uint64_t shape = (counts[i] % 128) << 9 | patterns[i] % 512;
    keys[row] = std::uint64_t{table.labels[row]} << 48 | shape << 32 | row;
  }
}

Array<std::uint64_t> sorted_keys(const Communicator& comm, const Table& table) {
  const Array<Code> commonest = fill_on_host<Code>(comm, table.features.size(), [&](auto codes) {
    const Run part = part_on_host(comm, codes.size());
    for (std::size_t feature = part.first; feature < part.end(); ++feature) {
      codes[feature] = commonest_code(table.features[feature]);
    }
  });
  return fill_on_host<std::uint64_t>(comm, table.rows(), [&](auto keys) {
    write_keys(table, commonest.span(), part_on_host(comm, table.rows()), keys);
    comm.barrier();
    if (comm.is_host_leader()) sort_keys(keys);
  });
}

}  // namespace

void arrange_rows(const Communicator& comm, Table& table) {
  const Array<std::uint64_t> keys = sorted_keys(comm, table);
  table = take_rows_on_host(comm, std::move(table), std::vector<Row>(keys.begin(), keys.end()));
}

}  // namespace leanset
