#include "roles/plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <set>

#include "base/names.hpp"
#include "base/option_name.hpp"
#include "base/text.hpp"
#include "leanset/error.hpp"
#include "roles/by_name.hpp"
#include "roles/file_labels.hpp"
#include "roles/label_column.hpp"
#include "roles/layouts.hpp"
#include "table/bin_suffix.hpp"

namespace leanset::roles {
namespace {

std::set<std::size_t> require_columns(const Names& columns, const Names& given,
                                      std::string_view option) {
  std::set<std::size_t> places;
  for (const std::string& name : given) places.insert(require_column(columns, name, option));
  return places;
}

Kind kind_to_read(const Field& field) {
  if (field.kind == Kind::text) return Kind::nominal;
  return field.kind == Kind::numeric || field.kind == Kind::nominal ? field.kind : Kind::unknown;
}

// CSV does not say that the 6 and 17 of a protocol are names, and an export has too few of its
// layout's columns to be recognised.
bool is_usually_nominal(const Field& field) {
  return field.kind == Kind::unknown &&
         std::ranges::any_of(known_layouts(), [&](const Layout& layout) {
           return lists(layout.nominal, field.name);
         });
}

bool is_binned(const std::string& name) {
  return name.ends_with(bin_suffix);
}

// A lone `label_bin` is a binary label, and no sign of `reduce`.
bool is_reduced(const Names& columns) {
  return columns.back() == exported_label &&
         std::ranges::any_of(columns, [](const std::string& name) {
           return is_binned(name) && !is_label_name(name);
         });
}

Place choose_metadata(const ReadOptions& options, Plan& plan) {
  if (options.order_by.empty() && options.group_by.empty()) return std::nullopt;
  if (!options.order_by.empty() && !options.group_by.empty()) {
    throw UsageError(fmt::format("{} and {}: give only one of them", option_name("order-by"),
                                 option_name("group-by")));
  }
  const bool orders = !options.order_by.empty();
  std::string order_by = options.order_by;
  const std::size_t comma = order_by.find_first_of(",+");
  if (comma != std::string::npos && !find_name(plan.columns, order_by)) {
    const std::string second = order_by.substr(comma + 1);
    plan.time_of_day = plan.columns[require_column(plan.columns, second, option_name("order-by"))];
    order_by.resize(comma);
  }
  const std::size_t column =
      orders ? require_column(plan.columns, order_by, option_name("order-by"))
             : require_column(plan.columns, options.group_by, option_name("group-by"));
  plan.metadata = {plan.columns[column], orders ? Kind::unknown : Kind::nominal};
  return column;
}

void label_by_file(Plan& plan) {
  plan.label = file_label_column(plan.columns);
  plan.label_basis = LabelBasis::file;
  plan.label_kind = Kind::nominal;
}

Names find_second_labels(const Plan& plan) {
  if (!plan.coarse_label.empty()) return {plan.coarse_label};
  Names names;
  for (const Finding& finding : plan.left_out) {
    if (finding.kind == FindingKind::second_label) names.push_back(finding.column);
  }
  return names;
}

std::vector<Names> find_times(const Findings& left_out) {
  Names names;
  for (const Finding& finding : left_out) {
    if (finding.kind == FindingKind::timestamp) names.push_back(finding.column);
  }
  const Place date = find_name(names, "date");
  const Place time = find_name(names, "time");
  // Each one costs time to read, and a third seldom serves where two have not.
  constexpr std::size_t most_tried = 2;
  std::vector<Names> times;
  for (std::size_t at = 0; at < names.size() && times.size() < most_tried; ++at) {
    if (at == date && time) {
      times.push_back({names[at], names[*time]});
    } else if (at != time || !date) {
      times.push_back({names[at]});
    }
  }
  return times;
}

}  // namespace

// A name wins over a number, since columns may be called 0, 1, 2.
std::size_t require_column(const Names& columns, const std::string& given,
                           std::string_view option) {
  std::size_t number = 0;
  const char* const end = given.data() + given.size();
  const bool is_number = !given.empty() && std::from_chars(given.data(), end, number).ptr == end;
  if (!is_number || std::ranges::count(columns, given) > 0) {
    return require_name(columns, given, option, "column");
  }
  if (number < 1 || number > columns.size()) {
    throw UsageError(
        fmt::format("{} {}: the columns are numbered from 1 to {}", option, given, columns.size()));
  }
  return number - 1;
}

Plan plan_training(const Heading& heading, const ReadOptions& options, bool needs_label) {
  Plan plan{.input = heading.input, .layout = heading.layout, .columns = heading.names()};
  const Names& columns = plan.columns;
  const std::set<std::size_t> dropped = require_columns(columns, options.drop, option_name("drop"));
  const std::set<std::size_t> kept = require_columns(columns, options.keep, option_name("keep"));
  const std::set<std::size_t> nominal =
      require_columns(columns, options.nominal, option_name("nominal"));
  const Place metadata = choose_metadata(options, plan);
  const Place time = plan.time_of_day.empty() ? Place() : find_name(columns, plan.time_of_day);
  const Place weights = find_weights(columns);
  plan.ignores_weights = weights && dropped.contains(*weights);
  plan.is_reduced = is_reduced(columns);
  const bool is_export = plan.is_reduced || (columns.back() == exported_label && weights);

  std::set<std::size_t> ruled_out = dropped;
  for (const Place place : {metadata, time, weights}) {
    if (place) ruled_out.insert(*place);
  }
  const Labels labels = choose_labels(heading, options, ruled_out, needs_label);
  const Place label = labels.fine;
  if (label) {
    plan.label = columns[*label];
    plan.label_basis = labels.basis;
    plan.label_kind = nominal.contains(*label) ? Kind::nominal : heading.fields[*label].kind;
  }
  if (labels.coarse) plan.deciding_label = plan.coarse_label = columns[*labels.coarse];
  if (labels.basis == LabelBasis::file) label_by_file(plan);

  for (std::size_t column = 0; column < columns.size(); ++column) {
    const bool is_kept = kept.contains(column);
    if (is_kept && (column == label || ruled_out.contains(column))) {
      throw UsageError(fmt::format("{} {}: the column has another use already, or is dropped",
                                   option_name("keep"), shown(columns[column])));
    }
    if (column == label) continue;
    const Field& field = heading.fields[column];
    const std::string use = dropped.contains(column)               ? "dropped on request"
                            : column == weights                    ? "the rows' weights"
                            : column == metadata || column == time ? "splits the rows for testing"
                                                                   : "";
    const bool stays = is_kept || (plan.is_reduced && is_binned(field.name));
    std::optional<Finding> finding = stays ? std::nullopt : judge_by_name(heading, column);
    if (!finding && !stays && field.added == Added::by_analyst_or_label) {
      finding = {field.name, FindingKind::added, "added by an analyst"};
    }
    if (!use.empty()) finding = {field.name, FindingKind::other_use, std::string(use)};
    if (finding) {
      plan.left_out.push_back(std::move(*finding));
      continue;
    }
    if (is_kept) plan.kept.insert(field.name);
    const bool is_nominal = nominal.contains(column) || (is_export && is_usually_nominal(field));
    plan.features.push_back(
        {.name = field.name,
         .kind = is_nominal ? Kind::nominal : kind_to_read(field),
         .may_be_text = !plan.keeps(field.name) && !is_nominal && field.kind != Kind::nominal});
  }
  if (label) plan.second_labels = find_second_labels(plan);
  if (options.order_by.empty()) plan.times = find_times(plan.left_out);
  const auto address = std::ranges::find(plan.left_out, FindingKind::address, &Finding::kind);
  if (address != plan.left_out.end()) plan.hosts = address->column;
  return plan;
}

}  // namespace leanset::roles
