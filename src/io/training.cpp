#include "io/training.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <unordered_map>

#include "base/option_name.hpp"
#include "io/coding/kinds.hpp"
#include "io/coding/labels.hpp"
#include "io/coding/settle.hpp"
#include "io/sheet.hpp"
#include "leaks/leaks.hpp"
#include "leanset/error.hpp"
#include "parallel/agreement.hpp"
#include "roles/by_value.hpp"
#include "roles/classes.hpp"
#include "roles/label_faults.hpp"
#include "roles/layouts.hpp"

namespace leanset::io {
namespace {

using roles::Finding;
using roles::Findings;

std::optional<Finding> judge_words(const Communicator& comm, const ColumnBuilder& column) {
  const std::vector<std::int64_t> rows = column.count_entries();
  std::vector<roles::WordCount> words;
  for (const auto& [entry, is_word, text] : column.spellings()) {
    if (is_word) words.push_back({text, rows[entry]});
  }
  return roles::judge_words(comm, column.name(), words);
}

/// Builds the table of training data, and takes out of it what the findings leave out.
class TrainingTable {
 public:
  TrainingTable(const Communicator& comm, const Plan& plan, Data& data, Monitor& monitor)
      : comm_(comm),
        plan_(plan),
        table_(data.shard.table),
        summary_(data.summary),
        marks_(data.marks),
        monitor_(monitor) {
    act_on(plan.left_out);
  }

  void add_features(std::span<ColumnBuilder> builders) {
    ColumnFaults faults(comm_);
    const std::vector<bool> numeric = find_numeric(comm_, builders, faults);
    for (std::size_t index = 0; index < builders.size(); ++index) {
      if (numeric[index]) {
        table_.features.push_back(settle_numeric(builders[index]));
      } else {
        add_words(plan_.features[index], builders[index], faults);
      }
    }
    faults.refuse(plan_.columns);
  }

  /// Returns the categorical column of the labels.
  Column add_classes(RawTable& raw, bool all_numbers, const ReadOptions& options,
                     bool admits_one_class) {
    const ColumnBuilder& builder = raw.label;
    if (all_numbers) require_sound(roles::fault_in_numbers(comm_, builder.numbers()));
    if (!can_be_nominal(comm_, builder)) {
      require_sound(
          fmt::format("has more than {} different numbers (if they are classes, give it to {})",
                      ColumnBuilder::spelled_numbers, option_name("nominal")));
    }
    const auto [label, labels] = settle_labels(comm_, plan_, raw, marks_);
    require_sound(roles::fault_in_labels(labels, plan_, all_numbers, summary_.rows));
    roles::require_evident_label(comm_, labels, plan_, all_numbers, table_.features,
                                 summary_.input_names);
    const std::vector<Names> class_map = roles::is_class_map(options.classes)
                                             ? read_text_columns(options.classes, options.encoding)
                                             : std::vector<Names>();
    roles::Classes classes = roles::make_classes(labels, plan_, options, class_map, monitor_);
    require_agreement(comm_, fmt::format("{} {}", classes.mapping.labels, classes.mapping.classes),
                      options.classes);
    if (classes.names.size() == 1 && !admits_one_class) {
      require_sound(fmt::format("has a single class, {} (add rows of another)",
                                shown(classes.names.front())));
    }
    if (roles::is_in_doubt(labels, plan_)) {
      monitor_.note(
          fmt::format("no column has a label's usual name, so {} is taken for it; {} names another",
                      shown(plan_.label), option_name("label")));
    }
    table_.classes = std::move(classes.names);
    table_.has_normal_class = classes.normal > 0;
    table_.further_normal_classes = std::max<std::size_t>(classes.normal, 1) - 1;
    roles::assign_classes(label, classes.mapping, table_);
    summary_.class_mapping = std::move(classes.mapping);
    return label;
  }

  void act_on(const Findings& findings) {
    for (const Finding& finding : findings) findings_[finding.column] = finding;
    std::erase_if(table_.features, [&](const Column& one) { return findings_.contains(one.name); });
  }

  /// In the order of the columns.
  Findings left_out() const {
    Findings findings;
    for (const std::string& name : plan_.columns) {
      if (findings_.contains(name)) findings.push_back(findings_.at(name));
    }
    return findings;
  }

  void list_left_out() {
    for (const Finding& finding : left_out()) {
      summary_.left_out.push_back(finding.column);
      summary_.left_out_reasons.push_back(finding.reason);
    }
    if (table_.features.empty()) {
      throw Error(fmt::format("{} has no features: {} are left out, unless given to {}",
                              plan_.input, shown_list(summary_.left_out), option_name("keep")));
    }
  }

 private:
  void add_words(const roles::PlannedColumn& column, ColumnBuilder& builder, ColumnFaults& faults) {
    if (column.kind == Kind::unknown && find_stray_words(comm_, builder, faults)) return;
    if (const auto finding = column.may_be_text ? judge_words(comm_, builder) : std::nullopt) {
      findings_[column.name] = *finding;
      return;
    }
    if (column.kind == Kind::unknown && !can_be_nominal(comm_, builder)) {
      faults.add_words(builder, fmt::format("holds {{}}, among more than {} different numbers",
                                            ColumnBuilder::spelled_numbers));
      return;
    }
    if (comm_.sum(builder.first_number().has_value()) > 0) {
      monitor_.note(fmt::format(
          "column {} has {}, so it is categorical; if its words stand for missing "
          "cells, give them to {}",
          shown(column.name),
          has_only_zeros(comm_, builder) ? "words and no number but 0" : "more words than numbers",
          option_name("missing")));
    }
    table_.features.push_back(settle_declared(comm_, builder));
  }

  void require_sound(const std::string& fault) const {
    if (!fault.empty()) roles::refuse_label(comm_, plan_, table_.features, fault);
  }

  const Communicator& comm_;
  const Plan& plan_;
  Table& table_;
  DataSummary& summary_;
  std::span<const roles::Mark> marks_;
  Monitor& monitor_;
  /// Of the columns that are left out, by name.
  std::unordered_map<std::string, Finding> findings_;
};

/// Keeps the limits and the absurd cells of the features that stayed, of all those that were
/// `read`.
void follow_left_out_features(const Names& read, Data& data) {
  const std::vector<Column>& features = data.shard.table.features;
  std::vector<double> limits;
  std::vector<std::optional<std::uint32_t>> places(read.size());
  for (std::size_t index = 0; index < read.size() && limits.size() < features.size(); ++index) {
    if (read[index] != features[limits.size()].name) continue;
    places[index] = limits.size();
    limits.push_back(data.summary.absurd_limits[index]);
  }
  LEANSET_ASSERT(limits.size() == features.size());
  data.summary.absurd_limits = std::move(limits);
  std::erase_if(data.absurd_cells, [&](const AbsurdCell& cell) { return !places[cell.feature]; });
  for (AbsurdCell& cell : data.absurd_cells) cell.feature = places[cell.feature].value_or(0);
}

}  // namespace

void check_class_scheme(const std::string& scheme) {
  // A missing file is bad input, which reading it will report. A mere word is a mistyped scheme.
  if (scheme.find_first_of("./") != std::string::npos) return;
  if (roles::is_class_map(scheme) && access(scheme.c_str(), F_OK) != 0) {
    throw UsageError(fmt::format("{} {}: must be raw, family, binary or a file that exists",
                                 option_name("classes"), shown(scheme)));
  }
}

void settle_training(const Communicator& comm, const Plan& plan, const ReadOptions& options,
                     bool admits_one_class, RawTable& raw, Data& data, Monitor& monitor) {
  Table& table = data.shard.table;
  TrainingTable training(comm, plan, data, monitor);
  training.add_features(raw.features);
  // This comes first, so that the roles are judged on the cells as classifiers will have them.
  const Names read = feature_names(table);
  data.summary.absurd_limits = find_absurd_limits(comm, table);
  data.absurd_cells = remove_absurd_cells(table, data.summary.absurd_limits);

  std::optional<Column> label;
  const bool all_numbers =
      comm.sum(raw.label.kind() == Kind::nominal || raw.label.first_word()) == 0;
  if (raw.keeps_unlabelled) {
    table.labels = std::vector<ClassId>(raw.rows, no_class);
  } else {
    label = training.add_classes(raw, all_numbers, options, admits_one_class);
  }

  const Column* const labels = label ? &*label : nullptr;
  if (label) {
    training.act_on(leaks::judge_without_batches(comm, plan, data.shard, *label, all_numbers,
                                                 data.marks, training.left_out()));
  }
  training.act_on(roles::find_row_numbers(comm, plan, table));
  training.act_on(roles::find_copies(comm, plan, table, labels, all_numbers));
  leaks::Judgement judgement =
      leaks::judge_values(comm, plan, data.shard, labels, training.left_out());
  training.act_on(judgement.findings);
  training.list_left_out();
  follow_left_out_features(read, data);
  data.left_out = training.left_out();
  for (const Finding& finding : judgement.findings) data.leaks.columns.push_back(finding.column);
  data.leaks.give_aways = std::move(judgement.give_aways);
  for (const Column& feature : table.features) {
    const auto batch = raw.lacking.find(feature.name);
    if (batch != raw.lacking.end()) refuse_lacking(plan, batch->second, {feature.name});
  }
  data.labels = std::move(label).value_or(Column{});
}

void settle_metadata(const Communicator& comm, const Plan& plan, RawTable& raw, Data& data) {
  Table& table = data.shard.table;
  const bool day_first = plan.layout != nullptr && plan.layout->day_first;
  if (raw.hosts) data.hosts = settle_nominal(comm, *raw.hosts);
  // The latest rows may be picked ones, which give no fair test.
  if (comm.sum(std::ranges::count(data.marks, roles::Mark::picked)) > 0) raw.times.clear();
  for (TimeBuilder& builder : raw.times) {
    if (std::optional<Column> times = builder.settle(comm, day_first)) {
      data.summary.time_column = times->name;
      table.metadata = {std::move(*times)};
      break;
    }
  }
  if (!raw.metadata) return;
  Column named = raw.metadata->kind() == Kind::nominal
                     ? settle_declared(comm, *raw.metadata)
                     : settle_times(comm, *raw.metadata, day_first);
  table.metadata.push_back(std::move(named));
}

}  // namespace leanset::io
