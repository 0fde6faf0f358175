#include "leanset/learner.hpp"

#include "classify/labelled_rows.hpp"
#include "classify/scores.hpp"
#include "leanset/error.hpp"
#include "parallel/communicator.hpp"

namespace leanset {

std::vector<ClassId> Predictor::predict(std::span<const Row> rows) const {
  const Grid<double> all = scores(rows);
  std::vector<ClassId> predicted(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) predicted[i] = first_highest(all.slice(i));
  return predicted;
}

Grid<double> Model::scores(const Table& table) const {
  const Communicator alone;
  const PreparedTable plain(table);
  return bind(alone, plain)->scores(all_rows(table).rows);
}

std::vector<ClassId> Model::predict(const Table& table) const {
  const Communicator alone;
  const PreparedTable plain(table);
  return bind(alone, plain)->predict(all_rows(table).rows);
}

std::shared_ptr<const PreparedTable> Learner::prepare(const Communicator&, Table table) const {
  return std::make_shared<PreparedTable>(std::move(table));
}

std::unique_ptr<Model> Learner::fit(const Table& training, std::uint64_t seed) const {
  const Sample sample = labelled_rows(training);
  if (sample.rows.empty()) throw Error("the training table has no labelled row");
  const Communicator alone;
  return train(alone, prepare(alone, training), sample, seed);
}

}  // namespace leanset
