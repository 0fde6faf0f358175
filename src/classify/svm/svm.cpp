#include <algorithm>
#include <limits>
#include <optional>
#include <utility>

#include "classify/classifier.hpp"
#include "classify/svm/newton.hpp"
#include "parallel/map.hpp"

namespace leanset::svm {
namespace {

class LinearModel : public TestedModel {
 public:
  /// A class without a plane scores 0.
  LinearModel(const Table& test, Encoding encoding, std::vector<ClassId> labels,
              std::vector<std::vector<double>> planes)
      : test_(test),
        encoding_(std::move(encoding)),
        labels_(std::move(labels)),
        planes_(std::move(planes)) {}

  std::vector<ClassId> predict(std::span<const Row> rows) const override {
    constexpr std::size_t block_rows = 512;
    const Communicator alone;
    std::vector<ClassId> predicted(rows.size(), labels_.front());
    std::vector<double> scores;
    std::vector<double> best;
    for (std::size_t first = 0; first < rows.size(); first += block_rows) {
      const auto block = rows.subspan(first, std::min(block_rows, rows.size() - first));
      const Points points = encoding_.encode(alone, test_, block);
      best.assign(block.size(), -std::numeric_limits<double>::infinity());
      for (std::size_t c = 0; c < labels_.size(); ++c) {
        scores.assign(block.size(), 0);
        if (c < planes_.size()) project(points, planes_[c].data(), scores.data());
        for (std::size_t i = 0; i < block.size(); ++i) {
          if (scores[i] > best[i]) predicted[first + i] = labels_[c];
          best[i] = std::max(best[i], scores[i]);
        }
      }
    }
    return predicted;
  }

 private:
  const Table& test_;
  Encoding encoding_;
  std::vector<ClassId> labels_;
  std::vector<std::vector<double>> planes_;
};

class LinearSvm : public Classifier {
 public:
  LinearSvm(Table training, Table test, double cost)
      : training_(std::move(training)), test_(std::move(test)), cost_(cost) {}

  std::unique_ptr<TestedModel> train(const Communicator& comm, const Sample& sample,
                                     std::uint64_t) const override {
    Encoding encoding(training_, sample);
    const Points points = encoding.encode(comm, training_, sample.rows);
    std::vector<double> costs(sample.weights.begin(), sample.weights.end());
    for (double& cost : costs) cost *= cost_;
    std::vector<ClassId> labels;
    const auto weights = class_weights(training_, sample);
    for (std::size_t label = 0; label < weights.size(); ++label) {
      if (weights[label] > 0) labels.push_back(static_cast<ClassId>(label));
    }

    // Each class against the rest. Of two classes, the second's plane would mirror the first's.
    const std::size_t count = labels.size() > 2 ? labels.size() : labels.size() - 1;
    std::optional<NewtonSolver> solver;
    auto planes = parallel_map(comm, count, [&](std::size_t c) {
      if (!solver) solver.emplace(points, costs);
      std::vector<double> signs(points.count);
      for (std::size_t i = 0; i < signs.size(); ++i) {
        signs[i] = training_.labels[sample.rows[i]] == labels[c] ? 1 : -1;
      }
      return solver->solve(signs);
    });
    return std::make_unique<LinearModel>(test_, std::move(encoding), std::move(labels),
                                         std::move(planes));
  }

 private:
  Table training_;
  Table test_;
  double cost_;
};

}  // namespace
}  // namespace leanset::svm

namespace leanset {

std::unique_ptr<Classifier> make_svm(const Communicator&, const Table& training, const Table& test,
                                     const ClassifierOptions& options) {
  return std::make_unique<svm::LinearSvm>(training, test, options.cost);
}

}  // namespace leanset
