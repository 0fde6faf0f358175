#include "reduce/assessment.hpp"

#include <utility>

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
  // Binned rows are in their canonical order already, but original rows are in that of their bins.
  return {reduction.options.originals ? whole_distinct_rows(comm, reduction.rows)
                                      : replicate(comm, reduction.rows),
          whole_distinct_rows(comm, apply_reduction(reduction, test))};
}

Assessment assess(const Communicator& comm, const Shard& distinct, const Reduction& reduction,
                  Shard test, std::span<const LearnerPtr> learners, std::uint64_t seed,
                  Monitor& monitor) {
  Assessment assessment;
  monitor.time(comm, "evaluation", [&] {
    test = distinct_rows(comm, std::move(test));
    const WholeSplit reduced = reduced_split(comm, reduction, test);
    assessment.reduced = evaluate_each(comm, reduced.training, reduced.test, learners, seed);
  });
  monitor.time(comm, "baseline", [&] {
    const Table training = replicate(comm, distinct);
    const Table raw_test = replicate(comm, std::move(test));
    const std::int64_t rows = comm.sum(reduction.rows.table.rows());
    const Table sample = take_rows(training, stratified_sample(training, rows, seed));
    assessment.baseline = evaluate_each(comm, training, raw_test, learners, seed);
    assessment.random_sample = evaluate_each(comm, sample, raw_test, learners, seed);
  });
  return assessment;
}

}  // namespace leanset
