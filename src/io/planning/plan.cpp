#include "io/planning/plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <set>

#include "base/names.hpp"
#include "base/option_name.hpp"
#include "io/export/export_header.hpp"
#include "io/layouts.hpp"
#include "io/planning/label_column.hpp"
#include "io/planning/roles.hpp"
#include "leanset/error.hpp"
#include "table/bin_suffix.hpp"

namespace leanset::io {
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

Place choose_aside(const ReadOptions& options, Plan& plan) {
  if (options.order_by.empty() && options.group_by.empty()) return std::nullopt;
  if (!options.order_by.empty() && !options.group_by.empty()) {
    throw UsageError(OPTION("order-by") " and " OPTION("group-by") ": give only one of them");
  }
  const bool orders = !options.order_by.empty();
  const std::size_t column =
      orders ? require_column(plan.columns, options.order_by, OPTION("order-by"))
             : require_column(plan.columns, options.group_by, OPTION("group-by"));
  plan.aside = {plan.columns[column], orders ? Kind::unknown : Kind::nominal};
  return column;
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

Plan plan_training(const Header& header, const ReadOptions& options) {
  Plan plan{.input = header.input, .layout = header.layout, .columns = header.names()};
  const Names& columns = plan.columns;
  if (columns.size() < 2) {
    throw Error(fmt::format("{} has one column: no commas, semicolons or tabs part its lines",
                            header.input));
  }
  const std::set<std::size_t> dropped = require_columns(columns, options.drop, OPTION("drop"));
  const std::set<std::size_t> kept = require_columns(columns, options.keep, OPTION("keep"));
  const std::set<std::size_t> nominal =
      require_columns(columns, options.nominal, OPTION("nominal"));
  const Place aside = choose_aside(options, plan);
  const Place weights = find_weights(columns);
  plan.ignores_weights = weights && dropped.contains(*weights);
  plan.is_reduced = is_reduced(columns);
  const bool is_export = plan.is_reduced || (columns.back() == exported_label && weights);

  std::set<std::size_t> ruled_out = dropped;
  for (const Place place : {aside, weights}) {
    if (place) ruled_out.insert(*place);
  }
  const Labels labels = choose_labels(header, options, ruled_out);
  const std::size_t label = labels.fine.value_or(0);
  plan.label = columns[label];
  plan.label_is_a_guess = labels.is_a_guess;
  plan.label_kind = nominal.contains(label) ? Kind::nominal : header.fields[label].kind;
  if (labels.coarse) plan.coarse_label = columns[*labels.coarse];

  for (std::size_t column = 0; column < columns.size(); ++column) {
    const bool is_kept = kept.contains(column);
    if (is_kept && (column == label || ruled_out.contains(column))) {
      throw UsageError(
          fmt::format(OPTION("keep") " {}: the column has another use already, or is dropped",
                      shown(columns[column])));
    }
    if (column == label) continue;
    const bool stays = is_kept || (plan.is_reduced && is_binned(columns[column]));
    const std::string why = dropped.contains(column) ? "named by " OPTION("drop")
                            : column == weights      ? "the rows' weights"
                            : column == aside        ? "splits the rows for testing"
                            : stays                  ? ""
                                                     : reason_to_leave_out(header, column);
    const Field& field = header.fields[column];
    const bool is_nominal = nominal.contains(column) || (is_export && is_usually_nominal(field));
    if (!why.empty()) {
      plan.left_out.push_back({columns[column], why});
      continue;
    }
    plan.features.push_back({.name = columns[column],
                             .kind = is_nominal ? Kind::nominal : kind_to_read(field),
                             .is_kept = is_kept || plan.is_reduced,
                             .may_be_text = !is_kept && !plan.is_reduced && !is_nominal &&
                                            field.kind != Kind::nominal});
  }
  return plan;
}

Plan plan_conforming(Purpose purpose, const std::vector<WantedFeature>& features,
                     const DataSummary& training, const ReadOptions& options) {
  Plan plan{.purpose = purpose,
            .input = "the training data",
            .columns = training.columns,
            .label = training.label,
            .coarse_label = training.coarse_label,
            .label_kind = Kind::nominal};
  for (const WantedFeature& feature : features) {
    plan.features.push_back({feature.name, feature.is_numeric ? Kind::numeric : Kind::nominal});
    if (!feature.round_up_to) continue;
    std::vector<double> steps = {NAN};
    steps.insert(steps.end(), feature.round_up_to->begin(), feature.round_up_to->end());
    steps.push_back(std::numeric_limits<double>::max());
    plan.features.back().steps = std::move(steps);
  }
  plan.ignores_weights = find_weights(options.drop).has_value();
  return plan;
}

ReadOptions conforming_options(const DataSummary& training, ReadOptions options) {
  if (options.encoding.empty()) options.encoding = training.encoding;
  if (options.missing.empty()) options.missing = training.missing_words;
  return options;
}

}  // namespace leanset::io
