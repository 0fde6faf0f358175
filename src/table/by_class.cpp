#include "table/by_class.hpp"

#include <utility>

namespace leanset {

RowsByClass group_by_class(const Table& table, const Sample& sample) {
  std::vector<std::size_t> next(table.classes.size());
  for (const Row row : sample.rows) {
    if (table.labels[row] != no_class) ++next[table.labels[row]];
  }

  RowsByClass grouped{.starts = {0}};
  for (std::size_t label = 0; label < next.size(); ++label) {
    const std::size_t count = std::exchange(next[label], grouped.starts.back());
    if (count == 0) continue;
    grouped.labels.push_back(static_cast<ClassId>(label));
    grouped.starts.push_back(grouped.starts.back() + count);
  }

  grouped.rows.resize(grouped.starts.back());
  grouped.weights.resize(grouped.starts.back());
  for (std::size_t i = 0; i < sample.rows.size(); ++i) {
    const ClassId label = table.labels[sample.rows[i]];
    if (label == no_class) continue;
    const std::size_t place = next[label]++;
    grouped.rows[place] = sample.rows[i];
    grouped.weights[place] = sample.weights[i];
  }
  return grouped;
}

std::vector<Sample> rows_by_class(const Table& table) {
  const auto [labels, starts, rows, weights] = group_by_class(table, all_rows(table));
  std::vector<Sample> classes(table.classes.size());
  for (std::size_t i = 0; i < labels.size(); ++i) {
    classes[labels[i]] = {{rows.begin() + starts[i], rows.begin() + starts[i + 1]},
                          {weights.begin() + starts[i], weights.begin() + starts[i + 1]}};
  }
  return classes;
}

}  // namespace leanset
