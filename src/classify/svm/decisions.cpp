#include "classify/svm/decisions.hpp"

#include <cmath>

#include "classify/scores.hpp"

namespace leanset::svm {

Grid<double> DecisionPredictor::scores(std::span<const Row> rows) const {
  Grid<double> all({rows.size(), classes_});
  for_each_block(rows, most_rows_, [&](std::size_t first, std::span<const Row> block) {
    Grid<double> values = decision_values(block);
    for (std::size_t i = 0; i < block.size(); ++i) {
      const std::span<double> row = values.slice(i);
      const ClassId winner = first_highest(row);
      for (double& value : row) value = std::asinh(value);
      softmax(row, winner);
      for (std::size_t c = 0; c < row.size(); ++c) all(first + i, labels_[c]) = row[c];
    }
  });
  return all;
}

std::vector<ClassId> DecisionPredictor::predict(std::span<const Row> rows) const {
  std::vector<ClassId> predicted(rows.size());
  for_each_block(rows, most_rows_, [&](std::size_t first, std::span<const Row> block) {
    const Grid<double> values = decision_values(block);
    for (std::size_t i = 0; i < block.size(); ++i) {
      predicted[first + i] = labels_[first_highest(values.slice(i))];
    }
  });
  return predicted;
}

}  // namespace leanset::svm
