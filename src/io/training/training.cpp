#include "io/training/training.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <unordered_map>

#include "base/option_name.hpp"
#include "io/coding/settle.hpp"
#include "io/layouts.hpp"
#include "io/training/candidates.hpp"
#include "io/training/classes.hpp"
#include "io/training/copies.hpp"
#include "io/training/label_codes.hpp"
#include "io/training/label_faults.hpp"
#include "leanset/error.hpp"
#include "parallel/agreement.hpp"

namespace leanset::io {
namespace {

std::vector<Label> count_labels(const Communicator& comm, const Column& column) {
  std::vector<std::int64_t> rows(column.words.size());
  column.codes.visit([&](auto codes) {
    for (const auto code : codes) ++rows[code];
  });
  comm.sum_each(rows);
  std::vector<Label> labels;
  labels.reserve(rows.size());
  for (std::size_t code = 1; code < rows.size(); ++code)
    labels.push_back({column.words[code], rows[code]});
  return labels;
}

void take_features(const Plan& plan, std::vector<Candidate>& candidates, Data& data) {
  std::unordered_map<std::string, std::string> reasons;
  for (const LeftOut& column : plan.left_out) reasons[column.name] = column.reason;
  for (Candidate& candidate : candidates) {
    if (!candidate.reason.empty()) {
      reasons[candidate.column.name] = candidate.reason;
      continue;
    }
    data.summary.infinite_cells.push_back(candidate.infinite_cells);
    data.shard.table.features.push_back(std::move(candidate.column));
  }
  for (const std::string& name : plan.columns) {
    if (!reasons.contains(name)) continue;
    data.summary.left_out.push_back(name);
    data.summary.left_out_reasons.push_back(reasons[name]);
  }
  if (data.shard.table.features.empty()) {
    throw Error(fmt::format("{} has no features: {} are left out, unless given to " OPTION("keep"),
                            plan.input, shown_list(data.summary.left_out)));
  }
}

}  // namespace

void settle_training(const Communicator& comm, const Plan& plan, const ReadOptions& options,
                     RawTable& raw, Data& data, Monitor& monitor) {
  const std::int64_t rows = data.summary.rows;
  std::vector<Candidate> candidates = settle_features(comm, plan, raw, rows, monitor);
  const auto require_sound = [&](const std::string& fault) {
    if (!fault.empty()) refuse_label(comm, plan, candidates, fault);
  };

  require_sound(fault_in_numbers(comm, raw.label));
  const bool all_numbers =
      comm.sum(raw.label.kind() == Kind::nominal || raw.label.first_word()) == 0;
  const Column label = settle_nominal(comm, raw.label, no_words);
  const std::vector<Label> labels = count_labels(comm, label);
  require_sound(fault_in_labels(labels, plan, all_numbers, rows));
  Classes classes = make_classes(labels, plan, options, monitor);
  require_agreement(comm, fmt::format("{} {}", classes.mapping.labels, classes.mapping.classes),
                    options.classes);
  if (classes.names.size() == 1)
    require_sound("has a single class, " + shown(classes.names.front()));

  Table& table = data.shard.table;
  table.classes = std::move(classes.names);
  table.has_normal_class = classes.has_normal;
  assign_classes(label, classes.mapping, table);
  data.summary.class_mapping = std::move(classes.mapping);

  mark_copies(comm, plan, label, all_numbers, candidates);
  mark_label_codes(comm, plan, label, data, candidates, monitor);
  take_features(plan, candidates, data);
  if (raw.aside) {
    table.metadata = {options.order_by.empty()
                          ? settle_nominal(comm, *raw.aside)
                          : settle_times(comm, *raw.aside, plan.layout && plan.layout->day_first)};
  }
}

}  // namespace leanset::io
