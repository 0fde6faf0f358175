#include "classify/svm/rbf_model.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "classify/svm/distances.hpp"

namespace leanset::svm {
namespace {

class RbfModel : public TestedModel {
 public:
  RbfModel(RbfParameters parameters, const Table& test)
      : parameters_(std::move(parameters)), test_(test), parts_(parameters_.points.count) {
    for (std::size_t d = 0; d < parameters_.duels.size(); ++d) {
      for (const Support& support : std::exchange(parameters_.duels[d].supports, {})) {
        parts_[support.point].push_back({d, support.coefficient});
      }
    }
  }

  std::vector<ClassId> predict(std::span<const Row> rows) const override {
    const std::vector<Duel>& duels = parameters_.duels;
    std::vector<ClassId> predicted;
    std::vector<int> votes;
    for (std::size_t first = 0; first < rows.size(); first += block_rows) {
      const auto block = rows.subspan(first, std::min(block_rows, rows.size() - first));
      const auto sums = decide(parameters_.encoding.encode(Communicator(), test_, block));
      for (std::size_t i = 0; i < block.size(); ++i) {
        votes.assign(parameters_.labels.size(), 0);
        for (std::size_t d = 0; d < duels.size(); ++d) {
          ++votes[sums[d][i] >= duels[d].threshold ? duels[d].first : duels[d].second];
        }
        predicted.push_back(parameters_.labels[std::ranges::max_element(votes) - votes.begin()]);
      }
    }
    return predicted;
  }

 private:
  struct Part {
    std::size_t duel;
    double coefficient;
  };

  /// [duel][row]
  std::vector<Block> decide(const Points& rows) const {
    const PointBlock block(rows, 0);
    std::vector<Block> sums(parameters_.duels.size());
    for (std::size_t point = 0; point < parameters_.points.count; ++point) {
      if (parts_[point].empty()) continue;
      Block kernel = block.squared_distances(parameters_.points, point);
      // Highway's Exp fuses multiplies and adds, so it rounds differently from target to target.
      for (double& value : kernel) value = std::exp(-parameters_.gamma * value);
      for (const Part& part : parts_[point]) {
        for (std::size_t i = 0; i < block_rows; ++i) {
          sums[part.duel][i] += part.coefficient * kernel[i];
        }
      }
    }
    return sums;
  }

  RbfParameters parameters_;
  const Table& test_;
  std::vector<std::vector<Part>> parts_;  ///< by point
};

}  // namespace

std::unique_ptr<TestedModel> make_rbf_model(RbfParameters parameters, const Table& test) {
  return std::make_unique<RbfModel>(std::move(parameters), test);
}

}  // namespace leanset::svm
