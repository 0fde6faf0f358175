#include "io/plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <set>
#include <unordered_map>

#include "io/layouts.hpp"
#include "io/roles.hpp"
#include "leanset/base/error.hpp"
#include "leanset/base/names.hpp"

namespace leanset::io {
namespace {

using Place = std::optional<std::size_t>;

Place find_weights(const Names& columns) {
  return find_name(columns, "sample_weight");
}

std::set<std::size_t> require_columns(const Names& columns, const Names& given,
                                      std::string_view option) {
  std::set<std::size_t> places;
  for (const std::string& name : given) places.insert(require_column(columns, name, option));
  return places;
}

Place find_first(const Names& columns, const Names& wanted) {
  for (const std::string& name : wanted) {
    if (const Place place = find_name(columns, name)) return place;
  }
  return std::nullopt;
}

struct Labels {
  Place fine;
  Place coarse;
};

// `columns` has an empty name for each that is ruled out.
Labels find_labels(const Header& header, const Names& columns) {
  if (const Layout* layout = header.layout) {
    const Place coarse = find_first(columns, layout->coarse_label);
    if (const Place fine = find_first(columns, layout->label)) return {fine, coarse};
    if (coarse) return {coarse};
  }
  const Place fine = find_usual_label(columns);
  for (std::size_t column = 0; column < columns.size() && !fine && header.layout; ++column) {
    if (!columns[column].empty() && lists(header.layout->label, header.fields[column].stands_for))
      return {column};
  }
  const Names plain = {"label", "class"};
  return {fine, fine && !lists(plain, columns[*fine]) ? find_first(columns, plain) : std::nullopt};
}

Labels choose_labels(const Header& header, const ReadOptions& options,
                     const std::set<std::size_t>& ruled_out, Plan& plan) {
  Names open = plan.columns;
  for (const std::size_t column : ruled_out) open[column].clear();
  const Labels usual = find_labels(header, open);
  if (!options.label.empty()) {
    const std::size_t given = require_column(plan.columns, options.label, "--label");
    if (ruled_out.contains(given)) {
      throw UsageError(fmt::format("--label {}: the column has another use already, or is dropped",
                                   shown(options.label)));
    }
    return given == usual.fine ? usual : Labels{given};
  }
  if (usual.fine) return usual;
  for (std::size_t column = 0; column < open.size(); ++column) {
    if (!may_be_label(header, column)) open[column].clear();
  }
  // A known layout says that the last column is a feature.
  const auto last =
      std::find_if(open.rbegin(), open.rend(), [](auto& name) { return !name.empty(); });
  if (last == open.rend() || (header.layout && lists(header.layout->columns, *last))) {
    throw Error(fmt::format("{} has no label column; name one with --label", header.input));
  }
  plan.label_is_a_guess = true;
  return {open.rend() - last - 1};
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
  return name.ends_with("_bin");
}

// A lone `label_bin` is a binary label, and no sign of `reduce`.
bool is_reduced(const Names& columns) {
  return columns.back() == "class" && std::ranges::any_of(columns, [](const std::string& name) {
           return is_binned(name) && !is_label_name(name);
         });
}

Place choose_aside(const ReadOptions& options, Plan& plan) {
  if (options.order_by.empty() && options.group_by.empty()) return std::nullopt;
  if (!options.order_by.empty() && !options.group_by.empty()) {
    throw UsageError("--order-by and --group-by: give only one of them");
  }
  const bool orders = !options.order_by.empty();
  const std::size_t column = orders ? require_column(plan.columns, options.order_by, "--order-by")
                                    : require_column(plan.columns, options.group_by, "--group-by");
  plan.aside = {plan.columns[column], orders ? Kind::unknown : Kind::nominal};
  return column;
}

class ColumnFinder {
 public:
  explicit ColumnFinder(const Header& header) : names_(header.names()), taken_(names_.size()) {
    for (std::size_t column = 0; column < names_.size(); ++column) exact_[names_[column]] = column;
    for (std::size_t column = 0; column < names_.size(); ++column) {
      loose_[loose_name(names_[column])].push_back(column);
    }
  }

  /// Each column is given out once.
  Place take(const std::string& name) {
    Place place;
    if (const auto exact = exact_.find(name); exact != exact_.end()) {
      place = exact->second;
    } else if (const auto loose = loose_.find(loose_name(name));
               loose != loose_.end() && loose->second.size() == 1 && !loose->first.empty()) {
      place = loose->second.front();
    }
    if (!place || taken_[*place]) return std::nullopt;
    taken_[*place] = true;
    return place;
  }

  /// With an empty name for each that is taken.
  Names rest() const {
    Names names = names_;
    for (std::size_t column = 0; column < names.size(); ++column) {
      if (taken_[column]) names[column].clear();
    }
    return names;
  }

 private:
  Names names_;
  std::vector<bool> taken_;
  std::unordered_map<std::string, std::size_t> exact_;
  std::unordered_map<std::string, std::vector<std::size_t>> loose_;
};

// A further training file may have more columns only if they would be left out.
void refuse_new_features(const Plan& plan, const Header& header, ColumnFinder& finder) {
  for (const LeftOut& column : plan.left_out) finder.take(column.name);
  const Names rest = finder.rest();
  Names extra;
  for (std::size_t column = 0; column < rest.size(); ++column) {
    if (!rest[column].empty() && reason_to_leave_out(header, column).empty()) {
      extra.push_back(rest[column]);
    }
  }
  if (!extra.empty()) {
    throw Error(fmt::format("{} has other columns than {}: it also has {}", header.input,
                            plan.input, shown_list(extra)));
  }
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

void complete_header(Header& header, const ReadOptions& options, const Names& columns,
                     const std::string& label) {
  recognise_layout(header);
  Names& missing = header.dialect.missing;
  missing.insert(missing.end(), options.missing.begin(), options.missing.end());
  if (header.first_row.empty() || header.layout || columns.empty()) return;
  // Two files whose names are 0, 1, 2 match by those.
  const bool is_numbered = !header.name_cells.empty();
  if (is_numbered && std::ranges::count(columns, "0") > 0) return;
  const std::size_t start = is_numbered && header.name_cells.front() != "0" ? 1 : 0;
  const std::size_t width = header.fields.size() - start;
  Names names = columns;
  if (width + 1 == names.size()) std::erase(names, label);
  if (width != names.size()) {
    throw Error(
        fmt::format("{} has other columns than the first file: no header, and {} columns, not {}",
                    header.input, width, columns.size()));
  }
  for (std::size_t column = 0; column < names.size(); ++column) {
    header.fields[start + column].name = names[column];
  }
}

Plan plan_training(const Header& header, const ReadOptions& options) {
  Plan plan{.input = header.input, .layout = header.layout, .columns = header.names()};
  const Names& columns = plan.columns;
  if (columns.size() < 2) {
    throw Error(fmt::format("{} has one column: no commas, semicolons or tabs part its lines",
                            header.input));
  }
  const std::set<std::size_t> dropped = require_columns(columns, options.drop, "--drop");
  const std::set<std::size_t> kept = require_columns(columns, options.keep, "--keep");
  const std::set<std::size_t> nominal = require_columns(columns, options.nominal, "--nominal");
  const Place aside = choose_aside(options, plan);
  const Place weights = find_weights(columns);
  plan.ignores_weights = weights && dropped.contains(*weights);
  plan.is_reduced = is_reduced(columns);
  const bool is_export = plan.is_reduced || (columns.back() == "class" && weights);

  std::set<std::size_t> ruled_out = dropped;
  for (const Place place : {aside, weights}) {
    if (place) ruled_out.insert(*place);
  }
  const Labels labels = choose_labels(header, options, ruled_out, plan);
  const std::size_t label = labels.fine.value_or(0);
  plan.label = columns[label];
  plan.label_kind = nominal.contains(label) ? Kind::nominal : header.fields[label].kind;
  if (labels.coarse) plan.coarse_label = columns[*labels.coarse];

  for (std::size_t column = 0; column < columns.size(); ++column) {
    const bool is_kept = kept.contains(column);
    if (is_kept && (column == label || ruled_out.contains(column))) {
      throw UsageError(fmt::format("--keep {}: the column has another use already, or is dropped",
                                   shown(columns[column])));
    }
    if (column == label) continue;
    const bool stays = is_kept || (plan.is_reduced && is_binned(columns[column]));
    const std::string why = dropped.contains(column) ? "named by --drop"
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
  }
  plan.ignores_weights = find_weights(options.drop).has_value();
  return plan;
}

ReadOptions conforming_options(const DataSummary& training, ReadOptions options) {
  if (options.encoding.empty()) options.encoding = training.encoding;
  if (options.missing.empty()) options.missing = training.missing_words;
  return options;
}

Binding bind(const Plan& plan, const Header& header) {
  ColumnFinder finder(header);
  Binding binding;
  Names lacking;
  const auto require = [&](const std::string& name) {
    const Place place = finder.take(name);
    if (!place) lacking.push_back(name);
    return place.value_or(0);
  };
  for (const Wanted& feature : plan.features) binding.features.push_back(require(feature.name));
  if (plan.aside) binding.aside = require(plan.aside->name);

  const Names names = header.names();
  if (const Place weights = find_weights(finder.rest())) {
    finder.take(names[*weights]);
    if (!plan.ignores_weights) binding.weight = weights;
  }
  // The coarse label may also have been kept as a feature.
  if (!plan.coarse_label.empty()) binding.coarse_label = find_name(names, plan.coarse_label);
  binding.label = finder.take(plan.label);
  // Files of one kind differ in what they call the label, and exports call it "class".
  if (!binding.label) {
    const Labels own = find_labels(header, finder.rest());
    const bool was_passed_over =
        own.fine && lists(plan.columns, names[*own.fine]) && names[*own.fine] != "class";
    if (own.fine && !was_passed_over) binding.label = finder.take(names[*own.fine]);
  }
  if (!binding.label && plan.purpose != Purpose::applying) lacking.push_back(plan.label);

  if (!lacking.empty()) {
    throw Error(fmt::format("{} has other columns than {}: it lacks {}", header.input, plan.input,
                            shown_list(lacking)));
  }
  if (plan.purpose == Purpose::training) refuse_new_features(plan, header, finder);
  return binding;
}

}  // namespace leanset::io
