#include "reduce/assessment.hpp"

#include "table/distinct.hpp"
#include "table/split.hpp"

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

Assessment assess(const Communicator& comm, const Shard& distinct, const Reduction& reduction,
                  const Shard& test, std::span<const LearnerPtr> learners, std::uint64_t seed,
                  Monitor& monitor) {
  const auto whole = [&](const Shard& shard) { return whole_distinct_rows(comm, shard); };
  const auto evaluate_each = [&](const Table& training, const Table& test_rows) {
    std::vector<Evaluation> evaluations;
    for (const LearnerPtr& learner : learners) {
      evaluations.push_back(evaluate(comm, training, test_rows, *learner, seed));
    }
    return evaluations;
  };

  Assessment assessment;
  monitor.time(comm, "evaluation", [&] {
    Split reduced{reduction.rows, apply_reduction(reduction, test)};
    forget_unseen_values(comm, reduced);
    assessment.reduced = evaluate_each(whole(reduced.training), whole(reduced.test));
  });
  monitor.time(comm, "baseline", [&] {
    const Table training = replicate(comm, distinct);
    const Table raw_test = whole(test);
    const Sample sample = stratified_sample(training, comm.sum(reduction.rows.table.rows()), seed);
    assessment.baseline = evaluate_each(training, raw_test);
    assessment.random_sample = evaluate_each(take_rows(training, sample), raw_test);
  });
  return assessment;
}

}  // namespace leanset
