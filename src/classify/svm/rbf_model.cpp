// LIBSVM predicts one sparse row at a time. Here the kernel is computed for a dense block of rows,
// and once for all the copies of a support vector and all the machines that it is in.
//
// Votes alone are too coarse to rank rows. So a class's decision value is its votes plus
// m / (3 (1 + |m|)), where m is the least of its machines' values, taken in its favour. The
// addition is below a third in size, so it cannot outweigh a vote. scikit-learn's SVC refines its
// votes likewise, but with the sum of the values, which says less about the nearest boundary.

#include "classify/svm/rbf_model.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "classify/binding.hpp"
#include "classify/scores.hpp"
#include "classify/svm/decisions.hpp"
#include "classify/svm/distances.hpp"

namespace leanset::svm {
namespace {

class RbfPredictor : public DecisionPredictor {
 public:
  RbfPredictor(const Communicator&, const RbfParameters& model, const PreparedTable& table)
      : DecisionPredictor(model.classes, model.labels, block_rows),
        model_(model),
        table_(table.table()) {}

 private:
  Grid<double> decision_values(std::span<const Row> rows) const override {
    const std::size_t classes = model_.labels.size();
    const auto sums = kernel_sums(model_.encoding.encode(Communicator(), table_, rows));
    RowValues unbounded;
    unbounded.fill(std::numeric_limits<float>::max());
    // Both are [class][row], so that the loop over the rows is vectorised.
    std::vector<RowValues> votes(classes);
    std::vector<RowValues> least(classes, unbounded);
    for (std::size_t m = 0; m < sums.size(); ++m) {
      const auto [first, second, threshold] = model_.machines[m];
      for (std::size_t i = 0; i < block_rows; ++i) {
        const double value = sums[m][i] - threshold;
        votes[first][i] += value >= 0 ? 1 : 0;
        votes[second][i] += value >= 0 ? 0 : 1;
        least[first][i] = std::min(least[first][i], value);
        least[second][i] = std::min(least[second][i], -value);
      }
    }

    Grid<double> values({rows.size(), classes});
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const std::span<double> row = values.slice(i);
      for (std::size_t c = 0; c < classes; ++c) row[c] = votes[c][i];
      const ClassId winner = first_highest(row);
      for (std::size_t c = 0; c < classes; ++c) {
        row[c] += least[c][i] / (3 * (1 + std::abs(least[c][i])));
      }
      // A later class with as many votes as the winner may draw level with it, but not pass it.
      for (double& value : row) value = std::min(value, row[winner]);
    }
    return values;
  }

  /// [machine][row]
  std::vector<RowValues> kernel_sums(const Points& rows) const {
    const PointBlock block(rows, 0);
    const double gamma = model_.gamma;
    std::vector<RowValues> sums(model_.machines.size());
    for (std::size_t point = 0; point < model_.points.count; ++point) {
      if (model_.coefficients[point].empty()) continue;
      RowValues kernel = block.squared_distances(model_.points, point);
      // Highway's Exp fuses multiplies and adds, so it rounds differently from target to target.
      for (double& value : kernel) value = std::exp(-gamma * value);
      for (const auto [machine, coefficient] : model_.coefficients[point]) {
        for (std::size_t i = 0; i < block_rows; ++i) sums[machine][i] += coefficient * kernel[i];
      }
    }
    return sums;
  }

  const RbfParameters& model_;
  const Table& table_;
};

}  // namespace

std::unique_ptr<Model> make_rbf_model(const Table& training, RbfParameters parameters) {
  return model_with<RbfPredictor>(training, std::move(parameters));
}

}  // namespace leanset::svm
