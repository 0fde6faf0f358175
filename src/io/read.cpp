// An input becomes a table in three steps:
//
// 1. A Source gives each table's header and batches of its columns. The first header is the basis
//    of a plan (roles/plan.hpp), and every header is bound to that plan by name.
// 2. A Coder gives each cell an entry in its column's builder, on the rank that read it.
// 3. The ranks settle together what kind each column is, and turn the entries into codes. For
//    training data the roles module then judges the values; for new rows a Schema has the answers.

#include "io/read.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/option_name.hpp"
#include "io/coding/conform.hpp"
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
  throw Error(summary.unlabelled_rows == 0
                  ? fmt::format("{} has no rows", input)
                  : fmt::format("{}: no row has a label in column {}", input, shown(plan.label)));
}

std::vector<Weight> count_classes(const Communicator& comm, const Table& table) {
  std::vector<Weight> counts(table.classes.size());
  for (std::size_t row = 0; row < table.rows(); ++row) {
    if (table.labels[row] != no_class) counts[table.labels[row]] += table.weight(row);
  }
  comm.sum_each(counts);
  return counts;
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
  summary.features = feature_names(table);
  for (const std::string& name : summary.features) {
    summary.infinite_cells.push_back(raw.infinite_cells.at(name));
  }
  summary.classes = table.classes;
  summary.class_counts = count_classes(comm, table);
  data.schema = make_schema(table, summary);
  return data;
}

/// The first pass over training data, which makes the plan.
RawInput read_training_rows(const Communicator& comm, const OpenInput& input,
                            const ReadOptions& options, bool needs_label, const KeptRows& keep,
                            Plan& plan) {
  const auto bind_training = [&](Header& header) {
    complete_header(header, options, plan.columns, plan.label);
    if (plan.columns.empty()) {
      if (header.fields.size() < 2) {
        const bool is_text = header.dialect.format != Format::verbatim;
        throw Error(fmt::format("{} has one column{}", header.input,
                                is_text ? ": no commas, semicolons or tabs part its lines" : ""));
      }
      plan = roles::plan_training(header, options, needs_label);
    }
    Binding binding = bind(plan, header, {.needs_label = needs_label});
    if (plan.label.empty() && binding.label) refuse_late_labels(header);
    return binding;
  };
  return read_raw(comm, input, plan, bind_training, keep);
}

RawInput read_by_schema(const Communicator& comm, const OpenInput& input, const Schema& schema,
                        const Plan& plan, const ReadOptions& options, const KeptRows& keep) {
  const auto bind = [&](Header& header) {
    return bind_conforming(plan, header, options, !keep.unlabelled);
  };
  RawInput raw = read_raw(comm, input, plan, bind, keep);
  require_rows(raw.data.summary, plan);
  settle_conforming(comm, schema, *raw.table, raw.data.shard.table);
  settle_metadata(comm, plan, *raw.table, raw.data.shard.table);
  raw.data.summary.class_mapping = schema.class_mapping;
  return raw;
}

/// Reads all the rows again by the schema of the labelled ones. So the others can change no role,
/// class or category's code, and the first pass need not code them.
Data add_unlabelled_rows(const Communicator& comm, const OpenInput& input, const Plan& first_plan,
                         ReadOptions options, const KeptRows& keep, Data labelled) {
  labelled.shard = {};
  Plan plan = first_plan;
  plan.label_kind = Kind::nominal;
  plan.features = plan_conforming(labelled.schema, options).features;
  options.label.clear();
  RawInput raw = read_by_schema(comm, input, labelled.schema, plan, options, keep);
  raw.data.summary.left_out = std::move(labelled.summary.left_out);
  raw.data.summary.left_out_reasons = std::move(labelled.summary.left_out_reasons);
  return describe(comm, plan, options, std::move(raw));
}

void note_dropped_rows(const DataSummary& summary, const KeptRows& keep, Monitor& monitor) {
  if (summary.unlabelled_rows == 0 || keep.unlabelled) return;
  monitor.note(fmt::format("rows left out for having no label: {}", summary.unlabelled_rows));
}

// The dictionaries start with the schema's categories, so the new words have the last codes.
void note_unseen_values(const Communicator& comm, const Schema& schema, const Table& table,
                        Monitor& monitor) {
  for (std::size_t index = 0; index < schema.features.size(); ++index) {
    const Column& column = table.features[index];
    const std::size_t known = 1 + schema.features[index].categories.size();
    if (column.words.size() <= known) continue;
    const std::int64_t cells = comm.sum(column.codes.visit([&](auto codes) {
      return std::ranges::count_if(codes, [&](Code code) { return code >= known; });
    }));
    monitor.note(fmt::format("{} has {} test cell{} with a value that no training row had",
                             shown(column.name), cells, cells == 1 ? "" : "s"));
  }
}

Data read_training(const Communicator& comm, const OpenInput& input, const ReadOptions& options,
                   const KeptRows& keep, Monitor& monitor) {
  Plan plan;
  RawInput raw =
      read_training_rows(comm, input, options, !keep.unlabelled, {keep.source_rows}, plan);
  const DataSummary& summary = raw.data.summary;
  const bool has_labels = summary.rows > 0;
  if (keep.unlabelled && !has_labels) {
    raw = read_training_rows(comm, input, options, false, keep, plan);
  }
  require_rows(summary, plan);
  if (plan.label.empty()) {
    monitor.note(fmt::format("{} has no label column, unless {} names one", plan.input,
                             option_name("label")));
  }
  settle_training(comm, plan, options, keep.unlabelled, *raw.table, raw.data, monitor);
  settle_metadata(comm, plan, *raw.table, raw.data.shard.table);
  Data data = describe(comm, plan, options, std::move(raw));
  if (!keep.unlabelled || !has_labels || data.summary.unlabelled_rows == 0) return data;
  return add_unlabelled_rows(comm, input, plan, options, keep, std::move(data));
}

}  // namespace
}  // namespace io

Data read_data(const Communicator& comm, const Input& input, const ReadOptions& options,
               Monitor& monitor, const KeptRows& keep) {
  return monitor.time(comm, "read", [&] {
    io::check_class_scheme(options.classes);
    io::OpenInput open = io::open_input(comm, input, options, keep.source_rows || keep.unlabelled);
    open.options.keeps_empty_rows = keep.unlabelled;
    Data data = io::read_training(comm, open, options, keep, monitor);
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
    Data data = io::describe(comm, plan, reading,
                             io::read_by_schema(comm, open, schema, plan, reading, keep));
    io::note_unseen_values(comm, schema, data.shard.table, monitor);
    io::note_dropped_rows(data.summary, keep, monitor);
    return data;
  });
}

}  // namespace leanset
