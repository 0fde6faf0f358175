#include "leanset/inspect.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "audit/cross_validation.hpp"
#include "audit/drift.hpp"
#include "audit/findings.hpp"
#include "audit/findings_file.hpp"
#include "audit/give_away_features.hpp"
#include "export/row_copy.hpp"
#include "workflows/rows.hpp"

namespace leanset {
namespace {

void add_test(Audit& found, std::optional<HarderTest> test) {
  if (test) found.tests.push_back(std::move(*test));
}

void test_on_later_rows_and_hosts(const CrossValidation& validation, const Data& data,
                                  const ReadOptions& reading, Audit& found) {
  for (const Column& column : data.shard.table.metadata) {
    const bool is_time = column.name == data.summary.time_column;
    add_test(found,
             validation.split_by(data.shard, column, is_time ? SplitBy::order : split_by(reading)));
  }
  if (data.hosts) add_test(found, validation.split_by(data.shard, *data.hosts, SplitBy::group));
}

void compare_with_test_rows(Job& job, const AuditedRows& training, const Data& data,
                            const CrossValidation& validation, const AuditOptions& options,
                            Audit& found, RowFindings& findings) {
  const AuditedRows test(job.comm, data);
  training.list_shared_rows(test, findings);
  test.list_absurd_cells(RowFault::absurd_test_value, findings);
  if (const auto* unseen = job.results.find<UnseenLabels>()) {
    test.list_unseen_labels(*unseen, findings);
  }
  add_test(found, validation.on_test_rows(test.distinct()));
  found.drift =
      measure_drift(job.comm, training.distinct(), test.distinct(), *options.learner, options.seed);
}

std::vector<ClassAudit> count_by_class(const Table& distinct, const CrossValidation& validation,
                                       const RowFindings& findings) {
  std::vector<ClassAudit> classes;
  std::map<std::string, std::size_t> places;
  for (const std::string& name : distinct.classes) {
    places[name] = classes.size();
    classes.push_back({.name = name, .f_measure = validation.f_measure()[classes.size()]});
  }
  for (const ClassId label : distinct.labels) ++classes[label].distinct_rows;
  for (ClassAudit& one : classes) one.rows = one.different_rows = one.distinct_rows;
  for (const RowFinding& one : findings) {
    if (one.finding >= RowFault::also_in_training) continue;
    ClassAudit& counts = classes[places.at(one.class_name)];
    counts.rows += one.finding == RowFault::duplicate;
    counts.different_rows -= one.finding == RowFault::near_duplicate;
    counts.conflicting_rows += one.finding == RowFault::conflict;
    counts.suspect_rows += one.finding == RowFault::suspect_label;
    counts.ambiguous_rows += one.finding == RowFault::ambiguous;
  }
  return classes;
}

void run_audit(Job& job, const Input& input, const AuditOptions& options) {
  const Communicator& comm = job.comm;
  check_files(job, input, options.reading, options.test, options.export_path);
  const KeptRows keep{.source_rows = true,
                      .time = true,
                      .time_beside_groups = true,
                      .hosts = options.reading.group_by.empty()};
  const Data data = read_rows(job, input, options.reading, keep, {options.test});
  std::optional<Data> test;
  if (!options.test.empty()) test = read_rows_to_compare(job, data, options.test, options.reading);

  Audit found{.classifier = options.learner->identity().name};
  RowFindings findings;
  constexpr double steps = 5;
  auto step = [&, done = 0](std::string_view phase, auto work) mutable {
    job.monitor.progress("audit", done++ / steps);
    return job.time(phase, work);
  };
  const AuditedRows rows = job.time("distinct", [&] { return AuditedRows(comm, data); });
  const Table& distinct = rows.distinct();
  step("duplicates", [&] {
    rows.list_duplicates_and_conflicts(findings);
    rows.list(find_near_duplicates(comm, distinct), findings);
    rows.list_absurd_cells(RowFault::absurd_value, findings);
  });
  const CrossValidation validation = step("validation", [&] {
    return CrossValidation(comm, distinct, *options.learner, options.seed);
  });
  found.folds = validation.folds();
  step("labels", [&] {
    const LabelCheck check = check_labels(comm, distinct, validation.votes());
    found.can_judge_labels = check.can_judge;
    rows.list(check.outvoted, findings);
  });
  step("features", [&] {
    add_test(found,
             validation.without_features(find_give_away_features(comm, data.shard.table, found)));
  });
  step("splits", [&] { test_on_later_rows_and_hosts(validation, data, options.reading, found); });
  if (test) {
    job.time("test", [&] {
      compare_with_test_rows(job, rows, *test, validation, options, found, findings);
    });
  }

  job.time("findings", [&] {
    sort_findings(findings);
    found.classes = count_by_class(distinct, validation, findings);
    if (comm.is_root() && !options.export_path.empty()) {
      write_findings(findings, options.export_path, job.context.overwrite);
    }
  });
  job.results.add(std::move(found));
  job.results.add(std::move(findings));
  finish(job);
}

}  // namespace

Results audit(const Input& input, const AuditOptions& options, const Context& context) {
  require_learners({&options.learner, 1});
  check_source_rows_export(options.export_path);
  return run_job(context, options.seed, [&](Job& job) { run_audit(job, input, options); });
}

}  // namespace leanset
