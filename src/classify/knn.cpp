#include "classify/classifier.hpp"
#include "neighbours/index.hpp"

namespace leanset {
namespace {

/// The class with the most weight, the earliest on a tie. `votes` is all zeros before and after.
ClassId majority(std::span<const Neighbour> neighbours, std::span<const ClassId> labels,
                 std::span<Weight> votes) {
  ClassId best = 0;
  for (const Neighbour& neighbour : neighbours) {
    const ClassId label = labels[neighbour.row];
    votes[label] += neighbour.weight;
    if (votes[label] > votes[best] || (votes[label] == votes[best] && label < best)) best = label;
  }
  for (const Neighbour& neighbour : neighbours) votes[labels[neighbour.row]] = 0;
  return best;
}

class KnnModel : public TestedModel {
 public:
  KnnModel(const Table& training, const Table& test, NeighbourIndex index, Weight k)
      : training_(training), test_(test), index_(std::move(index)), k_(k) {}

  std::vector<ClassId> predict(std::span<const Row> rows) const override {
    std::vector<ClassId> predicted(rows.size());
    std::vector<Weight> votes(training_.classes.size());
    index_.for_each_nearest(test_, rows, k_, [&](std::size_t at, std::span<const Neighbour> found) {
      predicted[at] = majority(found, training_.labels.span(), votes);
    });
    return predicted;
  }

 private:
  const Table& training_;
  const Table& test_;
  NeighbourIndex index_;
  Weight k_;
};

class Knn : public Classifier {
 public:
  Knn(Table training, Table test, Weight k)
      : training_(std::move(training)),
        test_(std::move(test)),
        test_extents_(extents_of(test_)),
        k_(k) {}

  std::unique_ptr<TestedModel> train(const Communicator& comm, const Sample& sample,
                                     std::uint64_t /*seed*/) const override {
    const Space space(Norm::euclidean, training_, extents_of(training_, sample.rows),
                      test_extents_);
    return std::make_unique<KnnModel>(training_, test_,
                                      NeighbourIndex(comm, space, training_, sample), k_);
  }

 private:
  Table training_;
  Table test_;
  std::vector<Extent> test_extents_;
  Weight k_;
};

}  // namespace

std::unique_ptr<Classifier> make_knn(const Communicator& /*comm*/, const Table& training,
                                     const Table& test, const ClassifierOptions& options) {
  return std::make_unique<Knn>(training, test, options.neighbours);
}

}  // namespace leanset
