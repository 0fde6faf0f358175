#include "reduce/assessment.hpp"

#include <algorithm>
#include <numeric>
#include <optional>
#include <utility>

#include "base/joined.hpp"
#include "classify/evaluation.hpp"
#include "table/distinct.hpp"

namespace leanset {
namespace {

struct RowCounts {
  std::vector<std::int64_t> all;
  std::vector<std::int64_t> conflicting;
};

RowCounts count_rows(const Communicator& comm, const Table& distinct) {
  const RowGroups groups = group_by_features(distinct);
  std::vector<Row> sizes(groups.first_row.size());
  for (const Row group : groups.group_of_row) ++sizes[group];
  const std::vector<std::int64_t> zeros(distinct.classes.size());
  RowCounts counts{zeros, zeros};
  for (Row row = 0; row < distinct.rows(); ++row) {
    ++counts.all[distinct.labels[row]];
    counts.conflicting[distinct.labels[row]] += sizes[groups.group_of_row[row]] > 1;
  }
  comm.sum_each(counts.all);
  comm.sum_each(counts.conflicting);
  return counts;
}

/// The smallest classes are served first, and what they cannot use goes to the others.
std::vector<Weight> capped_quotas(const std::vector<Weight>& totals, Weight count) {
  std::vector<std::size_t> order(totals.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t label) { return totals[label]; });
  std::vector<Weight> quotas(totals.size());
  Weight classes_left = std::ssize(totals);
  for (const std::size_t label : order) {
    quotas[label] = std::min(totals[label], std::max<Weight>(1, count / classes_left--));
    count -= quotas[label];
  }
  return quotas;
}

/// What the reduced rows and their controls are tested with.
struct Testing {
  const Communicator& comm;
  std::span<const LearnerPtr> learners;
  std::uint64_t seed;
  double fpr;
  LearnerFailures* failures;

  bool has_failed() const { return failures != nullptr && !failures->empty(); }

  Evaluations evaluate(const Table& training, const Table& test,
                       Predictions* first = nullptr) const {
    const std::optional<double> rate =
        training.has_normal_class ? std::optional(fpr) : std::nullopt;
    return evaluate_each(comm, training, test, learners, seed, rate, first, failures);
  }

  /// Fills in all but `reduced`, and returns the first learner's predictions from all the rows.
  Predictions add_controls(Assessment& assessment, const Shard& distinct, const Table& test,
                           std::int64_t rows) const {
    const Table training = replicate(comm, distinct);
    Predictions predictions;
    assessment.baseline = evaluate(training, test, &predictions);
    if (has_failed()) return predictions;
    assessment.random_sample =
        evaluate(take_rows(training, stratified_sample(training, rows, seed)), test);
    assessment.capped_classes =
        evaluate(take_rows(training, capped_sample(training, rows, seed)), test);
    return predictions;
  }
};

/// The predictions of merged rows, for each of the rows that were merged.
Predictions unmerged(const Predictions& merged, std::span<const std::int64_t> positions) {
  Predictions predictions;
  for (const std::int64_t position : positions) {
    predictions.classes.push_back(merged.classes[position]);
    if (!merged.attack_scores.empty())
      predictions.attack_scores.push_back(merged.attack_scores[position]);
  }
  return predictions;
}

/// Binned rows are in their canonical order already, but original rows are in that of their bins.
Table reduced_training_rows(const Communicator& comm, const Reduction& reduction) {
  return reduction.options.originals ? whole_distinct_rows(comm, reduction.rows)
                                     : replicate(comm, reduction.rows);
}

}  // namespace

std::vector<ClassRows> count_class_rows(const Communicator& comm, const Shard& distinct,
                                        const Shard& reduced) {
  std::vector<Weight> weights = class_weights(distinct.table);
  comm.sum_each(weights);
  const RowCounts before = count_rows(comm, distinct.table);
  const RowCounts after = count_rows(comm, reduced.table);
  std::vector<ClassRows> classes(weights.size());
  for (std::size_t label = 0; label < classes.size(); ++label) {
    classes[label] = {.name = distinct.table.classes[label],
                      .before = weights[label],
                      .distinct_before = before.all[label],
                      .after = after.all[label],
                      .conflicting_before = before.conflicting[label],
                      .conflicting_after = after.conflicting[label]};
  }
  return classes;
}

WholeSplit reduced_split(const Communicator& comm, const Reduction& reduction, const Shard& test) {
  return {reduced_training_rows(comm, reduction),
          whole_distinct_rows(comm, apply_reduction(reduction, test))};
}

Sample capped_sample(const Table& table, Weight count, std::uint64_t seed) {
  const std::vector<Weight> quotas = capped_quotas(class_weights(table), count);
  std::vector<std::vector<Row>> members(quotas.size());
  for (Row row = 0; row < table.rows(); ++row) members[table.labels[row]].push_back(row);
  std::vector<Weight> drawn(table.rows());
  for (std::size_t label = 0; label < quotas.size(); ++label) {
    if (quotas[label] == 0) continue;
    const std::vector<Row>& rows = members[label];
    std::vector<Weight> weights(rows.size());
    std::ranges::transform(rows, weights.begin(), [&](Row row) { return table.weight(row); });
    const Table one_class{.classes = {table.classes[label]},
                          .labels = std::vector<ClassId>(rows.size()),
                          .weights = std::move(weights)};
    const Sample own = stratified_sample(one_class, quotas[label], seed + label);
    for (std::size_t at = 0; at < own.rows.size(); ++at)
      drawn[rows[own.rows[at]]] = own.weights[at];
  }
  Sample sample;
  for (Row row = 0; row < table.rows(); ++row) {
    if (drawn[row] == 0) continue;
    sample.rows.push_back(row);
    sample.weights.push_back(drawn[row]);
  }
  return sample;
}

Assessment assess(const Communicator& comm, const Shard& distinct, const Reduction& reduction,
                  Shard test, std::span<const LearnerPtr> learners, std::uint64_t seed,
                  const Promise& promise, Monitor& monitor, LearnerFailures* failures) {
  const Testing testing{comm, learners, seed, promise.fpr, failures};
  Assessment assessment;
  Predictions of_reduced;
  monitor.time(comm, "evaluation", [&] {
    test = distinct_rows(comm, std::move(test));
    auto [merged, positions] = distinct_rows_with_map(comm, apply_reduction(reduction, test));
    assessment.reduced = testing.evaluate(reduced_training_rows(comm, reduction),
                                          replicate(comm, std::move(merged)), &of_reduced);
    if (!testing.has_failed())
      of_reduced = unmerged(of_reduced, joined(comm.all_gather(positions)));
  });
  if (testing.has_failed()) return assessment;
  monitor.time(comm, "baseline", [&] {
    const Table raw_test = replicate(comm, std::move(test));
    const Predictions of_all_rows =
        testing.add_controls(assessment, distinct, raw_test, comm.sum(reduction.rows.table.rows()));
    if (testing.has_failed()) return;
    assessment.losses = measure_losses(raw_test, of_all_rows, of_reduced, promise);
  });
  return assessment;
}

Assessment assess(const Communicator& comm, const Shard& distinct, Shard kept, Shard test,
                  std::span<const LearnerPtr> learners, std::uint64_t seed, const Promise& promise,
                  Monitor& monitor, LearnerFailures* failures) {
  const Testing testing{comm, learners, seed, promise.fpr, failures};
  const std::int64_t rows = comm.sum(std::ssize(kept.table.labels));
  Assessment assessment;
  Table whole_test;
  Predictions of_reduced;
  monitor.time(comm, "evaluation", [&] {
    whole_test = whole_distinct_rows(comm, std::move(test));
    assessment.reduced =
        testing.evaluate(whole_distinct_rows(comm, std::move(kept)), whole_test, &of_reduced);
  });
  if (testing.has_failed()) return assessment;
  monitor.time(comm, "baseline", [&] {
    const Predictions of_all_rows = testing.add_controls(assessment, distinct, whole_test, rows);
    if (testing.has_failed()) return;
    assessment.losses = measure_losses(whole_test, of_all_rows, of_reduced, promise);
  });
  return assessment;
}

}  // namespace leanset
