#include "leanset/learner.hpp"

#include <algorithm>

#include "classify/labelled_rows.hpp"
#include "classify/scores.hpp"
#include "leanset/error.hpp"
#include "parallel/communicator.hpp"

namespace leanset {
namespace {

/// Categories that only unlabelled rows have take the last codes. They must not inform a model.
Table without_last_unused_categories(Table table) {
  for (Column& column : table.features) {
    if (column.is_numeric() || column.declared) continue;
    const std::size_t used =
        1 + column.codes.visit([](auto codes) -> Code { return std::ranges::max(codes); });
    column.words = column.words.part(0, used);
    column.codes =
        Codes::make(used, table.rows(), [&](std::size_t row) { return column.codes[row]; });
  }
  return table;
}

}  // namespace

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
  if (sample.rows.size() == training.rows())
    return train(alone, prepare(alone, training), sample, seed);
  const Table labelled = without_last_unused_categories(take_rows(training, sample));
  return train(alone, prepare(alone, labelled), all_rows(labelled), seed);
}

}  // namespace leanset
