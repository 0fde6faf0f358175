#include "curve/test_model.hpp"

#include <algorithm>
#include <functional>
#include <numeric>

namespace leanset {

Confusions test_model(const Predictor& predictor, const Pool& pool, const Sample& drawn) {
  const Table& test = pool.test();
  const std::size_t classes = test.classes.size();
  // The last entry is for the test rows that have no twin at all.
  std::vector<std::uint8_t> seen(pool.table.rows() + 1);
  for (const Row row : drawn.rows) seen[pool.first_duplicates[row]] = 1;

  constexpr std::size_t batch = 1 << 16;
  std::vector<Weight> cells(2 * classes * classes);  // [seen, actual, predicted]
  std::vector<Weight> copies;
  std::vector<Row> rows;
  std::size_t next_drawn = pool.fixed_test ? drawn.rows.size() : 0;
  for (std::size_t first = 0; first < test.rows(); first += batch) {
    const std::size_t end = std::min(first + batch, test.rows());
    copies.assign(test.weights.begin() + first, test.weights.begin() + end);
    for (; next_drawn < drawn.rows.size() && drawn.rows[next_drawn] < end; ++next_drawn) {
      copies[drawn.rows[next_drawn] - first] -= drawn.weights[next_drawn];
    }
    rows.resize(end - first);
    std::size_t left = 0;
    for (std::size_t row = first; row < end; ++row) {
      rows[left] = row;
      left += copies[row - first] > 0 ? 1 : 0;
    }
    rows.resize(left);

    const std::vector<ClassId> predicted = predictor.predict(rows);
    for (std::size_t i = 0; i < left; ++i) {
      const Row row = rows[i];
      const std::size_t actual = seen[pool.test_first_duplicates[row]] * classes + test.labels[row];
      // Most rows are novel and right. They are counted below, as what the others leave.
      if (actual != predicted[i]) cells[actual * classes + predicted[i]] += copies[row - first];
    }
  }

  Confusions confusions{Grid<Weight>({classes, classes}), Grid<Weight>({classes, classes})};
  for (std::size_t cell = 0; cell < classes * classes; ++cell) {
    confusions.novel.values[cell] = cells[cell];
    confusions.all.values[cell] = cells[cell] + cells[classes * classes + cell];
  }
  std::vector<Weight> tested = pool.test_weights;
  if (!pool.fixed_test)
    std::ranges::transform(tested, class_weights(test, drawn), tested.begin(), std::minus());
  for (std::size_t label = 0; label < classes; ++label) {
    const auto counted = confusions.all.slice(label);
    confusions.novel(label, label) = tested[label] - std::reduce(counted.begin(), counted.end());
    confusions.all(label, label) += confusions.novel(label, label);
  }
  return confusions;
}

}  // namespace leanset
