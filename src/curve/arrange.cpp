#include "curve/arrange.hpp"

#include <algorithm>

#include "leanset/base/random.hpp"
#include "leanset/base/sort.hpp"
#include "leanset/parallel/node_memory.hpp"
#include "leanset/table/commonest.hpp"

namespace leanset {
namespace {

std::vector<Row> arranged_order(const Table& table) {
  // A key is the class (16 bits), the number of unusual cells (7), a hash of which (9), and the
  // row.
  std::vector<std::uint16_t> patterns(table.rows());
  std::vector<std::uint8_t> counts(table.rows());
  for (std::size_t feature = 0; feature < table.features.size(); ++feature) {
    const Code commonest = commonest_code(table.features[feature]);
    const auto mark = static_cast<std::uint16_t>(scramble(feature + 1));
    table.features[feature].codes.visit(
        [=, patterns = patterns.data(), counts = counts.data()](auto codes) {
          for (std::size_t row = 0; row < codes.size(); ++row) {
            const bool unusual = codes[row] != commonest;
            patterns[row] += unusual ? mark : 0;
            counts[row] += unusual ? 1 : 0;
          }
        });
  }
  std::vector<std::uint64_t> keys(table.rows());
  for (std::size_t row = 0; row < keys.size(); ++row) {
    const std::uint64_t shape = (counts[row] % 128) << 9 | patterns[row] % 512;
    keys[row] = std::uint64_t{table.labels[row]} << 48 | shape << 32 | row;
  }
  sort_keys(keys);
  return {keys.begin(), keys.end()};
}

}  // namespace

void arrange_rows(const Communicator& comm, Table& table) {
  const Array<Row> order =
      share_on_node<Row>(comm, comm.is_node_leader() ? arranged_order(table) : std::vector<Row>());
  const Run part = part_on_node(comm, table.rows());
  const auto arranged = [&]<class T>(std::span<const T> values) {
    return fill_on_node<T>(comm, values.size(), [&](std::span<T> out) {
      std::transform(order.begin() + part.first, order.begin() + part.end(),
                     out.begin() + part.first, [values](Row row) { return values[row]; });
    });
  };
  for (Column& column : table.features) {
    column.codes = column.codes.visit([&](auto codes) { return Codes(arranged(codes)); });
  }
  if (!table.weights.empty()) table.weights = arranged(table.weights.span());
  table.labels = arranged(table.labels.span());
}

}  // namespace leanset
