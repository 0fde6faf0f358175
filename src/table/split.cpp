// Divides a shard into its two sides, so that the training side tells nothing of the test side.

#include "table/split.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/assert.hpp"
#include "base/joined.hpp"
#include "table/distinct.hpp"
#include "table/exchange.hpp"
#include "table/normal.hpp"
#include "table/pick.hpp"
#include "table/row_hash.hpp"
#include "table/split_units.hpp"

namespace leanset {
namespace {

/// Moves the values that no training row has out of the training dictionary, and to the end of
/// the test one.
void forget_unseen_words(const Communicator& comm, Column& training, Column& test) {
  LEANSET_ASSERT(training.words.size() <= test.words.size());
  std::vector<std::int64_t> seen(test.words.size());
  seen[missing_code] = 1;
  training.codes.visit([&](auto codes) {
    for (const Code code : codes) seen[code] = 1;
  });
  comm.sum_each(seen);
  const auto training_words = std::span(seen).first(training.words.size());
  if (std::ranges::count(training_words, 0) == 0) return;

  std::vector<Code> order(seen.size());
  std::iota(order.begin(), order.end(), missing_code);
  const auto unseen = std::ranges::stable_partition(order, [&](Code code) { return seen[code]; });

  std::vector<std::string> words;
  std::vector<Code> new_code(order.size());
  for (const Code code : order) {
    new_code[code] = words.size();
    words.push_back(test.words[code]);
  }
  test.codes = recode(test.codes, new_code, words.size());
  test.words = words;
  words.resize(words.size() - unseen.size());
  training.codes = recode(training.codes, new_code, words.size());
  training.words = std::move(words);
}

/// Takes the classes that only test rows have out of the training table's, and to the end of the
/// test table's.
void forget_unseen_classes(const Communicator& comm, Table& training, Table& test) {
  std::vector<Weight> trained = class_weights(training);
  comm.sum_each(trained);
  if (std::ranges::count(trained, 0) == 0) return;
  std::vector<Weight> tested = class_weights(test);
  comm.sum_each(tested);
  std::vector<ClassId> order(trained.size());
  std::iota(order.begin(), order.end(), ClassId{0});
  // A normal class keeps its place while another is trained on, or its rows would count as attacks.
  const bool trains_normal = sum_of_normal(training, trained) > 0;
  const auto unseen = std::ranges::stable_partition(order, [&](ClassId label) {
    return trained[label] > 0 || tested[label] == 0 || (trains_normal && training.is_normal(label));
  });
  const bool keeps_normal =
      std::ranges::none_of(unseen, [&](ClassId label) { return training.is_normal(label); });
  std::vector<ClassId> new_label(order.size());
  for (std::size_t place = 0; place < order.size(); ++place) new_label[order[place]] = place;
  for (Table* const table : {&training, &test}) {
    std::vector<std::string> classes;
    classes.reserve(order.size());
    for (const ClassId label : order) classes.push_back(table->classes[label]);
    table->classes = std::move(classes);
    table->has_normal_class &= keeps_normal;
    std::vector<ClassId> labels(table->labels.begin(), table->labels.end());
    for (ClassId& label : labels) label = new_label[label];
    table->labels = std::move(labels);
  }
  training.classes.resize(order.size() - unseen.size());
}

}  // namespace

void leave_out_copies(const Communicator& comm, const Table& shard, Sides& sides) {
  const Hashes hashes = hash_features(shard);
  const Hashes tested = joined(comm.all_gather(pick(hashes, rows_on_side(sides, Side::test))));
  const std::vector<Row> copies = HashIndex(tested).find(hashes);
  for (Row row = 0; row < sides.size(); ++row) {
    if (sides[row] == Side::training && copies[row] != HashIndex::none) sides[row] = Side::neither;
  }
}

Shard take_side(const Communicator& comm, const Shard& shard, const Sides& sides, Side side) {
  std::vector<Row> rows = rows_on_side(sides, side);
  Shard taken = take_rows(comm, shard, rows);
  std::iota(rows.begin(), rows.end(), Row{0});
  for (Column& column : taken.table.features) {
    if (column.is_numeric()) column = take_numbers(column, rows);
  }
  return taken;
}

Split split_at(const Communicator& comm, const Shard& shard, const Sides& sides) {
  Split split{take_side(comm, shard, sides, Side::training),
              take_side(comm, shard, sides, Side::test)};
  forget_unseen_values(comm, split.training.table, split.test.table);
  forget_unseen_classes(comm, split.training.table, split.test.table);
  return split;
}

void forget_unseen_values(const Communicator& comm, Table& training, Table& test) {
  LEANSET_ASSERT(training.features.size() == test.features.size());
  for (std::size_t feature = 0; feature < training.features.size(); ++feature) {
    Column& column = training.features[feature];
    if (column.is_numeric() || column.declared) continue;
    forget_unseen_words(comm, column, test.features[feature]);
  }
}

}  // namespace leanset
