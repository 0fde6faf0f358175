#include "leanset/unlabelled.hpp"

#include <fmt/format.h>

#include <utility>

#include "base/amount.hpp"
#include "base/file_clash.hpp"
#include "base/option_name.hpp"
#include "classify/detector/detector.hpp"
#include "io/empty_columns.hpp"
#include "io/stream.hpp"
#include "table/distinct.hpp"
#include "workflows/rows.hpp"
#include "workflows/scorer.hpp"
#include "workflows/standard_input.hpp"
#include "workflows/threshold_rows.hpp"

namespace leanset {
namespace {

void check_options(const Input& input, const PredictOptions& options) {
  require_learners({&options.learner, 1});
  if (options.on.empty()) {
    throw UsageError(fmt::format("give the rows to score: {} FILE", option_name("on")));
  }
  check_source_rows_export(options.export_path);
  refuse_second_standard_input({&input, &options.on, &options.calibrate});

  std::vector<std::string> given;
  if (!options.calibrate.empty()) given.push_back(option_name("calibrate"));
  if (!options.reading.order_by.empty()) given.push_back(option_name("order-by"));
  if (!options.reading.group_by.empty()) given.push_back(option_name("group-by"));
  if (given.size() > 1)
    throw UsageError(fmt::format("give {} or {}, not both", given[0], given[1]));
  if (!given.empty() && options.fpr.empty()) {
    throw UsageError(fmt::format("{} says which rows set the threshold, so it needs {}", given[0],
                                 option_name("fpr")));
  }
}

void refuse_to_replace_new_rows(const Job& job, const PredictOptions& options) {
  if (!job.comm.is_root()) return;
  std::vector<NamedFile> inputs;
  inputs.reserve(options.on.files.size() + options.calibrate.files.size());
  for (const std::string& path : options.on.files) inputs.push_back({option_name("on"), path});
  for (const std::string& path : options.calibrate.files) {
    inputs.push_back({option_name("calibrate"), path});
  }
  const NamedFile outputs[] = {{"the archive", job.context.archive},
                               {option_name("export"), options.export_path}};
  refuse_clashes(outputs, inputs);
}

}  // namespace

Results predict(const Input& input, const PredictOptions& options, const Context& context) {
  check_options(input, options);
  const double fpr = options.fpr.empty() ? 0 : parse_share(options.fpr, option_name("fpr"));
  return run_job(context, options.seed, [&](Job& job) {
    const Communicator& comm = job.comm;
    refuse_to_replace_new_rows(job, options);
    check_files(job, input, options.reading, {}, options.export_path);
    Data data = read_rows(job, input, options.reading, {}, {options.on, options.calibrate});
    make_empty_columns_nominal(comm, data);
    const Schema schema = data.schema;
    Table training;
    std::optional<RowsForThreshold> rows;
    job.time("distinct", [&] {
      if (options.fpr.empty()) {
        training = whole_distinct_rows(comm, std::move(data.shard));
      } else {
        rows = choose_threshold_rows(job, std::move(data), options, fpr);
      }
    });

    std::optional<Scorer> scorer;
    const bool is_shared = comm.sum(comm.is_root() && may_pause(options.on)) == 0;
    if (is_shared || comm.is_root()) {
      scorer.emplace(is_shared ? comm : Communicator(), job, schema, options, !is_shared);
    }
    const Learner& learner = *options.learner;
    const Detector detector = job.time("training", [&] {
      return rows ? Detector(comm, learner, rows->held, fpr, options.seed, job.monitor)
                  : Detector(comm, learner, training, options.seed);
    });
    job.monitor.progress("", 1);

    Alerts alerts =
        job.time("scoring", [&] { return scorer ? scorer->score(detector) : Alerts(); });
    alerts.classifier = learner.identity().name;
    alerts.classes = schema.classes;
    alerts.has_normal_class = schema.has_normal_class;
    alerts.threshold = detector.threshold();
    if (alerts.threshold && rows) {
      alerts.threshold->source = rows->source;
      alerts.threshold->unlabelled_rows = rows->unlabelled_rows;
    }
    if (!scorer) alerts.predicted = alerts.alerts = std::vector<Weight>(schema.classes.size());
    job.results.add(std::move(alerts));
    if (options.export_path.empty() && !options.keeps_predictions) {
      job.monitor.note(
          fmt::format("no row was written, as {} is not given", option_name("export")));
    }
    finish(job);
  });
}

}  // namespace leanset
