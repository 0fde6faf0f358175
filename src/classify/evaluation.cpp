#include "classify/evaluation.hpp"

#include <algorithm>
#include <numeric>

#include "parallel/map.hpp"
#include "parallel/monitor.hpp"
#include "parallel/node_memory.hpp"
#include "table/distinct.hpp"

namespace leanset {

std::vector<ClassId> predict_all(const Communicator& comm, const Predictor& predictor,
                                 std::size_t rows) {
  // Batches are long enough for a model to sort its queries, and many enough to balance the ranks.
  const std::size_t batch_rows = std::clamp<std::size_t>(rows / (8 * comm.size()), 64, 1 << 15);
  std::vector<Run> batches;
  std::vector<ClassId> predicted;
  parallel_for(comm, (rows + batch_rows - 1) / batch_rows, [&](std::size_t batch) {
    const std::size_t first = batch * batch_rows;
    std::vector<Row> batch_of_rows(std::min(batch_rows, rows - first));
    std::iota(batch_of_rows.begin(), batch_of_rows.end(), first);
    const std::vector<ClassId> classes = predictor.predict(batch_of_rows);
    predicted.insert(predicted.end(), classes.begin(), classes.end());
    batches.push_back({first, classes.size()});
  });
  const Array<ClassId> whole = assemble<ClassId>(comm, batches, predicted);
  return {whole.begin(), whole.end()};
}

Evaluation evaluate(const Communicator& comm, const Table& training, const Table& test,
                    const Learner& learner, std::uint64_t seed) {
  const double start = seconds_now();
  const auto model = learner.train(comm, learner.prepare(comm, training), all_rows(training), seed);
  const auto prepared_test = learner.prepare(comm, test);
  const auto predictor = model->bind(comm, *prepared_test);
  const double trained = seconds_now();
  const std::vector<ClassId> predicted = predict_all(comm, *predictor, test.rows());
  const double classified = seconds_now();

  const std::size_t classes = test.classes.size();
  Evaluation evaluation{.classifier = learner.identity().name,
                        .classes = test.classes,
                        .has_normal_class = training.has_normal_class,
                        .training_counts = class_weights(training),
                        .confusion = Grid<Weight>({classes, classes}),
                        .novel_confusion = Grid<Weight>({classes, classes}),
                        .training_seconds = trained - start,
                        .classification_seconds = classified - trained};
  evaluation.training_counts.resize(classes);
  const std::vector<std::uint8_t> novel = novel_rows(training, test);
  for (std::size_t row = 0; row < test.rows(); ++row) {
    evaluation.confusion(test.labels[row], predicted[row]) += test.weight(row);
    if (novel[row])
      evaluation.novel_confusion(test.labels[row], predicted[row]) += test.weight(row);
  }
  return evaluation;
}

}  // namespace leanset
