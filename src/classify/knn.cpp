#include <algorithm>

#include "leanset/classify/classifier.hpp"
#include "leanset/neighbours/index.hpp"

namespace leanset {
namespace {

class KnnModel : public Model {
 public:
  KnnModel(const Table& training, const Table& test, Space space, NeighbourIndex index, Weight k)
      : training_(training),
        test_(test),
        space_(std::move(space)),
        index_(std::move(index)),
        k_(k) {}

  std::vector<ClassId> predict(std::span<const Row> rows) const override {
    std::vector<ClassId> predicted(rows.size());
    const std::size_t batch_size = NeighbourIndex::batch_size(space_);
    std::vector<Nearest> all_nearest(std::min(batch_size, rows.size()));
    std::vector<double> points;
    std::vector<Weight> votes(training_.classes.size());
    for (std::size_t first = 0; first < rows.size(); first += batch_size) {
      const auto nearest = std::span(all_nearest).first(std::min(batch_size, rows.size() - first));
      for (Nearest& one : nearest) one.reset(k_);
      space_.locate(test_, rows.subspan(first, nearest.size()), points);
      index_.search(points, nearest);
      for (std::size_t i = 0; i < nearest.size(); ++i) {
        predicted[first + i] = majority(nearest[i].found(), training_.labels.span(), votes);
      }
    }
    return predicted;
  }

 private:
  const Table& training_;
  const Table& test_;
  Space space_;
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

  std::unique_ptr<Model> train(const Communicator& comm, const Sample& sample,
                               std::uint64_t /*seed*/) const override {
    Space space(Metric::euclidean, training_, extents_of(training_, sample.rows), test_extents_);
    NeighbourIndex index(comm, space, training_, sample);
    return std::make_unique<KnnModel>(training_, test_, std::move(space), std::move(index), k_);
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
