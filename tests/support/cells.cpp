#include "support/cells.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/random.hpp"
#include "support/world.hpp"
#include "table/exchange.hpp"

namespace leanset {

RowText text_of(const std::vector<Column>& columns, std::size_t row) {
  RowText text;
  for (const Column& column : columns) {
    const Code code = column.codes[row];
    text.push_back(column.is_numeric() ? fmt::to_string(column.numbers[code]) : column.words[code]);
  }
  return text;
}

std::vector<RowText> rows_as_text(const Table& table) {
  std::vector<RowText> rows;
  for (std::size_t row = 0; row < table.rows(); ++row) {
    rows.push_back(text_of(table.features, row));
    rows.back().push_back(table.labels[row] == no_class ? "" : table.classes[table.labels[row]]);
  }
  return rows;
}

std::map<RowText, Weight> weigh_rows(const Table& table) {
  std::map<RowText, Weight> weights;
  std::size_t row = 0;
  for (const RowText& text : rows_as_text(table)) weights[text] += table.weight(row++);
  return weights;
}

Table repetitive_table(std::uint64_t seed, std::size_t rows, std::size_t values) {
  Random random(seed);
  std::vector<double> sizes(rows);
  std::vector<double> rates(rows);
  std::vector<double> times(rows);
  std::vector<std::string> services(rows);
  std::vector<ClassId> labels(rows);
  std::vector<Weight> weights(rows);
  for (std::size_t row = 0; row < rows; ++row) {
    sizes[row] = random.below(9) == 0 ? NAN : std::pow(random.below(values), 3);
    rates[row] = random.below(values) / 4.0 - 1;
    times[row] = random.below(values) - values / 2.0;
    services[row] = random.below(9) == 0 ? "" : fmt::format("s{}", random.below(values));
    labels[row] = random.below(5) / 2;
    weights[row] = 1 + random.below(3);
  }
  return {.features = {numeric_column("size", sizes), nominal_column("service", services),
                       numeric_column("rate", rates)},
          .metadata = {numeric_column("time", times)},
          .classes = {"normal", "dos", "probe"},
          .has_normal_class = true,
          .labels = labels,
          .weights = weights};
}

Table with_identities(Table table) {
  std::vector<std::int64_t> sources(table.rows());
  std::iota(sources.begin(), sources.end(), 0);
  table.source_rows = std::move(sources);
  std::vector<ClassId> labels(table.labels.begin(), table.labels.end());
  for (std::size_t row = 0; row < labels.size(); row += 4) labels[row] = no_class;
  table.labels = std::move(labels);
  return table;
}

Shard uneven_shard(const Table& whole, std::uint64_t seed) {
  Random random(seed);
  std::vector<Row> cuts{0, static_cast<Row>(whole.rows())};
  // Few places to cut at, so that some ranks get no rows.
  while (std::ssize(cuts) <= world().size()) cuts.push_back(random.below(6) * whole.rows() / 5);
  std::ranges::sort(cuts);
  std::vector<Row> rows(cuts[world().rank() + 1] - cuts[world().rank()]);
  std::iota(rows.begin(), rows.end(), cuts[world().rank()]);
  Table part = take_rows(whole, rows);
  for (std::size_t feature = 0; feature < part.features.size(); ++feature) {
    if (!part.features[feature].is_numeric()) continue;
    part.features[feature] = take_numbers(whole.features[feature], rows);
  }
  return in_rank_order(world(), part);
}

}  // namespace leanset
