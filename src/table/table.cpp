#include "leanset/table.hpp"

#include <numeric>

#include "table/pick.hpp"

namespace leanset {

Sample all_rows(const Table& table) {
  Sample sample{std::vector<Row>(table.rows()), {table.weights.begin(), table.weights.end()}};
  std::iota(sample.rows.begin(), sample.rows.end(), 0);
  sample.weights.resize(table.rows(), 1);
  return sample;
}

std::vector<Weight> class_weights(const Table& table) {
  std::vector<Weight> totals(table.classes.size());
  for (std::size_t row = 0; row < table.rows(); ++row) {
    if (table.labels[row] != no_class) totals[table.labels[row]] += table.weight(row);
  }
  return totals;
}

std::vector<Weight> class_weights(const Table& table, const Sample& sample) {
  std::vector<Weight> totals(table.classes.size());
  // Samples mostly come class by class, so each stretch is added up before it is stored.
  for (std::size_t i = 0; i < sample.rows.size();) {
    const ClassId label = table.labels[sample.rows[i]];
    Weight stretch = 0;
    for (; i < sample.rows.size() && table.labels[sample.rows[i]] == label; ++i)
      stretch += sample.weights[i];
    if (label != no_class) totals[label] += stretch;
  }
  return totals;
}

std::vector<std::string> feature_names(const Table& table) {
  std::vector<std::string> names;
  names.reserve(table.features.size());
  for (const Column& column : table.features) names.push_back(column.name);
  return names;
}

Table take_rows(Table table, std::span<const Row> rows) {
  for (auto* columns : {&table.features, &table.metadata}) {
    for (Column& column : *columns) {
      column.codes =
          column.codes.visit([&](auto codes) { return Codes(Array(pick(codes, rows))); });
    }
  }
  table.labels = pick(table.labels, rows);
  if (!table.weights.empty()) table.weights = pick(table.weights, rows);
  if (!table.source_rows.empty()) table.source_rows = pick(table.source_rows, rows);
  return table;
}

Table take_rows(const Table& table, const Sample& sample) {
  Table taken = take_rows(table, sample.rows);
  taken.weights = sample.weights;
  return taken;
}

Table take_features(const Table& table, std::span<const std::size_t> features) {
  Table taken = table;
  taken.features.clear();
  for (const std::size_t feature : features) taken.features.push_back(table.features[feature]);
  return taken;
}

}  // namespace leanset
