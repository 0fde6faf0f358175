// An input becomes a table in three steps:
//
// 1. A Source gives each table's header and batches of its columns. One header, usually the first,
//    is the basis of a plan (planning.hpp), and every header is bound to that plan by name.
// 2. A Coder gives each cell an entry in its column's builder, on the rank that read it.
// 3. The ranks settle together what kind each column is, and turn the entries into codes. For
//    training data the roles module then judges the values; for new rows a Schema has the answers.

#include "io/read.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "base/count_text.hpp"
#include "base/option_name.hpp"
#include "io/coding/conform.hpp"
#include "io/coding/labels.hpp"
#include "io/planning.hpp"
#include "io/raw_input.hpp"
#include "io/training.hpp"
#include "leanset/error.hpp"
#include "roles/layouts.hpp"

namespace leanset {
namespace io {
namespace {

void require_rows(const DataSummary& summary, const Plan& plan) {
  if (summary.rows > 0) return;
  const std::string& input = summary.input_names.front();
  if (summary.untimed_rows > 0 && plan.metadata) {
    throw Error(fmt::format("{}: no labelled row has a time in column {}", input,
                            shown(plan.metadata->name)));
  }
  throw Error(summary.unlabelled_rows == 0
                  ? fmt::format("{} has no rows", input)
                  : fmt::format("{}: no row has a label in column {}; {} names another", input,
                                shown(plan.label), option_name("label")));
}

std::vector<Weight> count_classes(const Communicator& comm, const Table& table) {
  std::vector<Weight> counts(table.classes.size());
  for (std::size_t row = 0; row < table.rows(); ++row) {
    if (table.labels[row] != no_class) counts[table.labels[row]] += table.weight(row);
  }
  comm.sum_each(counts);
  return counts;
}

void count_marks(const Communicator& comm, Data& data) {
  std::array<std::int64_t, 2> counts{};
  for (std::size_t row = 0; row < data.marks.size(); ++row) {
    if (data.shard.table.labels[row] == no_class) continue;
    counts[0] += data.marks[row] == roles::Mark::random;
    counts[1] += data.marks[row] == roles::Mark::picked;
  }
  comm.sum_each(counts);
  data.summary.random_rows = counts[0];
  data.summary.picked_rows = counts[1];
}

/// New rows take the limits of their schema, so that a number means the same in every file.
void make_absurd_cells_missing(const Schema& schema, Data& data) {
  std::vector<double>& limits = data.summary.absurd_limits;
  limits.resize(schema.features.size());
  std::ranges::transform(schema.features, limits.begin(), &FeatureSchema::absurd_limit);
  data.absurd_cells = remove_absurd_cells(data.shard.table, limits);
}

/// Completes the summary, and makes the schema, of rows whose columns are settled.
Data describe(const Communicator& comm, const Plan& plan, const ReadOptions& options,
              RawInput raw) {
  Data data = std::move(raw.data);
  DataSummary& summary = data.summary;
  const Table& table = data.shard.table;
  summary.label = plan.label;
  summary.coarse_label = plan.coarse_label;
  summary.columns = plan.columns;
  summary.layout = plan.layout ? plan.layout->name : "";
  summary.encoding = options.encoding;
  summary.missing_words = options.missing;
  summary.label_from_file = plan.labels_by_file();
  summary.renamed = options.rename;
  summary.features = feature_names(table);
  summary.absurd_cells.resize(summary.features.size());
  for (const AbsurdCell& cell : data.absurd_cells) ++summary.absurd_cells[cell.feature];
  comm.sum_each(summary.absurd_cells);
  summary.infinite_cells = summary.absurd_cells;
  for (std::uint32_t index = 0; index < summary.features.size(); ++index) {
    summary.infinite_cells[index] += raw.infinite_cells.at(summary.features[index]);
    for (const auto& [row, value] : raw.listed_infinite_cells[summary.features[index]]) {
      data.absurd_cells.push_back({row, index, value});
    }
  }
  summary.classes = table.classes;
  summary.normal_classes = table.normal_classes();
  summary.class_counts = count_classes(comm, table);
  count_marks(comm, data);
  data.schema = make_schema(table, summary);
  return data;
}

/// A pass over training data. The first one makes the plan.
RawInput read_training_rows(const Communicator& comm, const OpenInput& input,
                            const ReadOptions& options, const KeptRows& keep, bool keeps_unlabelled,
                            std::span<const Input> compared, TrainingPlan& planned) {
  Plan& plan = planned.plan;
  const auto bind_training = [&](Header& header) {
    complete_header(header, options, plan.columns, plan.label);
    if (plan.columns.empty()) {
      planned = plan_input(comm, input, header, options, !keep.unlabelled || keep.guesses_label,
                           compared);
      if (!keep.time || (plan.metadata && !keep.time_beside_groups)) plan.times.clear();
      if (!keep.hosts) plan.hosts.clear();
    }
    Binding binding = bind(plan, header,
                           {.needs_label = !keep.unlabelled && planned.needs_label,
                            .admits_other_columns = options.shared_columns,
                            .is_provisional = true});
    if (plan.label.empty() && binding.label) refuse_late_labels(header);
    return binding;
  };
  KeptRows in_this_pass = keep;
  in_this_pass.unlabelled = keeps_unlabelled;
  return read_raw(comm, input, plan, bind_training, in_this_pass);
}

void note_stray_words(const Communicator& comm, const RawTable& raw, Monitor& monitor) {
  std::vector<std::int64_t> cells(raw.features.size());
  std::ranges::transform(raw.features, cells.begin(), &ColumnBuilder::stray_words);
  comm.sum_each(cells);
  for (std::size_t index = 0; index < cells.size(); ++index) {
    if (cells[index] == 0) continue;
    monitor.note(
        fmt::format("column {} is numeric, so its words are taken to be missing: {} in all",
                    shown(raw.features[index].name()), format_count(cells[index])));
  }
}

RawInput read_by_schema(const Communicator& comm, const OpenInput& input, const Schema& schema,
                        const Plan& plan, const ReadOptions& options, const KeptRows& keep,
                        Monitor& monitor) {
  const auto bind = [&](Header& header) {
    return bind_conforming(plan, header, options, !keep.unlabelled);
  };
  RawInput raw = read_raw(comm, input, plan, bind, keep);
  require_rows(raw.data.summary, plan);
  require_conforming(comm, *raw.table, keep.admits_words ? StrayWords::missing : StrayWords::faults,
                     plan.columns);
  note_stray_words(comm, *raw.table, monitor);
  NewLabels labels = settle_conforming(comm, schema, plan, *raw.table, raw.data.shard.table);
  raw.data.labels = std::move(labels.column);
  make_absurd_cells_missing(schema, raw.data);
  settle_metadata(comm, plan, *raw.table, raw.data);
  raw.data.summary.class_mapping = std::move(labels.mapping);
  return raw;
}

/// Reads all the rows again by the schema of the labelled ones. So the others can change no role,
/// class or category's code, and the first pass need not code them.
Data add_unlabelled_rows(const Communicator& comm, const OpenInput& input, const Plan& first_plan,
                         ReadOptions options, const KeptRows& keep, Data labelled,
                         Monitor& monitor) {
  labelled.shard = {};
  Plan plan = first_plan;
  plan.label_kind = Kind::nominal;
  plan.features = plan_conforming(labelled.schema, options).features;
  options.label.clear();
  RawInput raw = read_by_schema(comm, input, labelled.schema, plan, options, keep, monitor);
  raw.data.summary.left_out = std::move(labelled.summary.left_out);
  raw.data.summary.left_out_reasons = std::move(labelled.summary.left_out_reasons);
  raw.data.left_out = std::move(labelled.left_out);
  raw.data.leaks = std::move(labelled.leaks);
  return describe(comm, plan, options, std::move(raw));
}

void note_dropped_rows(const DataSummary& summary, const KeptRows& keep, Monitor& monitor) {
  if (summary.untimed_rows > 0) {
    monitor.note(
        fmt::format("rows left out for having no time: {}", format_count(summary.untimed_rows)));
  }
  if (summary.unlabelled_rows == 0 || keep.unlabelled) return;
  monitor.note(
      fmt::format("rows left out for having no label: {}", format_count(summary.unlabelled_rows)));
}

// The dictionaries start with the schema's categories, so the new words have the last codes.
void note_unseen_values(const Communicator& comm, const Input& input, const Schema& schema,
                        const Table& table, Monitor& monitor) {
  // A command may read several sets of new rows, so the note says which one it counts.
  const bool has_one_name = input.files.size() == 1 && input.files[0] != "-";
  const std::string place = has_one_name ? " in " + input.files[0] : "";
  for (std::size_t index = 0; index < schema.features.size(); ++index) {
    const Column& column = table.features[index];
    const std::size_t known = 1 + schema.features[index].categories.size();
    if (column.words.size() <= known) continue;
    const std::int64_t cells = comm.sum(column.codes.visit([&](auto codes) {
      return std::ranges::count_if(codes, [&](Code code) { return code >= known; });
    }));
    monitor.note(fmt::format("{} has {}{} with a value that no training row had",
                             shown(column.name), format_count(cells, "cell", "cells"), place));
  }
}

bool can_read_again(const Communicator& comm, const OpenInput& input) {
  const auto is_used_up = [](const FileLocation& file) {
    std::error_code unknown;
    return !file.copy &&
           (file.path == "-" || !std::filesystem::is_regular_file(file.path, unknown));
  };
  return comm.sum(comm.is_root() && std::ranges::any_of(input.files, is_used_up)) == 0;
}

Data read_training(const Communicator& comm, const OpenInput& input, const ReadOptions& options,
                   const KeptRows& keep, std::span<const Input> compared, Monitor& monitor) {
  TrainingPlan planned;
  Plan& plan = planned.plan;
  const auto read_all = [&](bool keeps_unlabelled) {
    return read_training_rows(comm, input, options, keep, keeps_unlabelled, compared, planned);
  };
  RawInput raw = read_all(keep.ignores_labels);
  const DataSummary& summary = raw.data.summary;
  const bool has_labels = summary.rows > 0 && !keep.ignores_labels;
  if (keep.unlabelled && summary.rows == 0) raw = read_all(true);
  // If the values chose another label column, rows that were dropped as unlabelled may have a label
  // after all. So the input is read again.
  if (has_labels && choose_label_by_value(comm, options, plan, *raw.table) &&
      summary.unlabelled_rows > 0 && can_read_again(comm, input)) {
    raw = read_all(false);
  }
  std::ranges::for_each(raw.notes, monitor.note);
  if (!keep.unlabelled) require_rows(summary, plan);
  if (plan.label.empty()) {
    monitor.note(fmt::format("{} has no label column, unless {} names one", plan.input,
                             option_name("label")));
  }
  settle_training(comm, plan, options, keep.unlabelled, *raw.table, raw.data, monitor);
  settle_metadata(comm, plan, *raw.table, raw.data);
  Data data = describe(comm, plan, options, std::move(raw));
  if (!keep.unlabelled || !has_labels || data.summary.unlabelled_rows == 0) return data;
  return add_unlabelled_rows(comm, input, plan, options, keep, std::move(data), monitor);
}

}  // namespace
}  // namespace io

Data read_data(const Communicator& comm, const Input& input, const ReadOptions& options,
               Monitor& monitor, const KeptRows& keep, std::span<const Input> compared) {
  return monitor.time(comm, "read", [&] {
    io::check_class_scheme(options.classes);
    io::OpenInput open = io::open_input(comm, input, options, keep.source_rows || keep.unlabelled);
    open.options.keeps_empty_rows = keep.unlabelled;
    Data data = io::read_training(comm, open, options, keep, compared, monitor);
    io::note_dropped_rows(data.summary, keep, monitor);
    return data;
  });
}

Data read_conforming(const Communicator& comm, const Input& input, const Schema& schema,
                     const ReadOptions& options, Monitor& monitor, const KeptRows& keep) {
  return monitor.time(comm, "read", [&] {
    const ReadOptions reading = io::conforming_options(schema, options);
    io::OpenInput open = io::open_input(comm, input, reading, keep.source_rows);
    open.options.keeps_empty_rows = keep.unlabelled;
    const io::Plan plan = io::plan_conforming(schema, reading);
    io::RawInput raw = io::read_by_schema(comm, open, schema, plan, reading, keep, monitor);
    std::ranges::for_each(raw.notes, monitor.note);
    Data data = io::describe(comm, plan, reading, std::move(raw));
    // A pool is meant to have values that no training row had.
    if (!keep.ignores_labels)
      io::note_unseen_values(comm, input, schema, data.shard.table, monitor);
    // The summary already reports the absurd cells of test rows.
    if (keep.unlabelled) io::note_absurd_cells(schema, data.summary.absurd_cells, monitor);
    io::note_dropped_rows(data.summary, keep, monitor);
    return data;
  });
}

}  // namespace leanset
