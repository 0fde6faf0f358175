#include "leanset/unlabelled.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/number_text.hpp"
#include "base/option_name.hpp"
#include "choose/batch.hpp"
#include "export/batch_file.hpp"
#include "export/source_rows.hpp"
#include "workflows/pick_rows.hpp"
#include "workflows/rows.hpp"
#include "workflows/standard_input.hpp"

namespace leanset {
namespace {

/// Unlike other shares, this one may be 0 or all.
double parse_random_share(std::string_view text) {
  const bool is_percent = text.ends_with('%');
  const double number = parse_number(text.substr(0, text.size() - is_percent)).value_or(NAN);
  const double share = is_percent ? number / 100 : number;
  if (share >= 0 && share <= 1) return share;
  throw UsageError(fmt::format("{} {}: expected a share from 0% to 100%, such as 10% or 0.1",
                               option_name("random"), text));
}

/// Fills in every member but the rows that are picked.
PickedBatch describe(const PickRows& rows, const DataSummary& data, const PickOptions& options) {
  const Table& training = rows.known.rows;
  PickedBatch batch{.wanted_rows = options.count,
                    .label = label_to_fill_in(data, *rows.origin),
                    .pool_names = rows.pool_summary.input_names,
                    .pool_checksums = rows.pool_summary.input_checksums,
                    .pool_rows = rows.pool_rows,
                    .classifier = options.learner->identity().name,
                    .classes = training.classes,
                    .training_counts = std::vector<Weight>(training.classes.size()),
                    .test_rows = rows.test_rows,
                    .waiting_rows = rows.waiting_rows};
  for (const ClassId label : training.labels) ++batch.training_counts[label];
  return batch;
}

void add_choices(std::span<const Choice> choices, PickedBatch& batch) {
  const auto name_of = [&](ClassId id) { return id == no_class ? "" : batch.classes.at(id); };
  for (const auto& [source_row, reason, guess, other] : choices) {
    batch.rows.push_back({source_row, reason, name_of(guess), name_of(other)});
  }
}

}  // namespace

Results pick(const Input& labelled, const PickOptions& options, const Context& context) {
  if (labelled.empty() && options.pool.empty()) {
    throw UsageError(
        fmt::format("give the labelled rows, or a pool with {}, or both", option_name("from")));
  }
  refuse_second_standard_input({&labelled, &options.pool});
  require_learners({&options.learner, 1});
  require_at_least(option_name("n"), static_cast<double>(options.count), 1);
  const double random_share = parse_random_share(options.random_share);
  check_source_rows_export(options.export_path);
  return run_job(context, options.seed, [&](Job& job) {
    for (const Input* input : {&labelled, &options.pool}) {
      if (!input->empty()) check_files(job, *input, options.reading, {}, options.export_path);
    }
    PickRows rows = read_pick_rows(job, labelled, options);
    const DataSummary& data = job.results.get<DataSummary>();
    PickedBatch batch = describe(rows, data, options);

    const auto count = static_cast<std::size_t>(std::min(options.count, rows.pool_rows));
    const BatchOptions choosing{.learner = options.learner,
                                .count = count,
                                .random_count = static_cast<std::size_t>(
                                    std::llround(random_share * static_cast<double>(count))),
                                .seed = options.seed};
    const std::vector<Choice> choices = job.time(
        "pick", [&] { return choose_batch(job.comm, rows.known, std::move(rows.pool), choosing); });
    add_choices(choices, batch);

    if (!options.export_path.empty()) {
      job.time("export", [&] {
        if (job.comm.is_root())
          write_batch(batch, data, *rows.origin, rows.hidden_columns, options.export_path, context);
        job.comm.barrier();
      });
    }
    job.results.add(std::move(batch));
    finish(job);
  });
}

}  // namespace leanset
