#include "io/coding/binding.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "base/names.hpp"
#include "base/option_name.hpp"
#include "leanset/error.hpp"
#include "roles/by_name.hpp"
#include "roles/column_names.hpp"
#include "roles/label_column.hpp"
#include "roles/layouts.hpp"

namespace leanset::io {
namespace {

using roles::Place;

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

std::string how_to_match() {
  return fmt::format("give {} OLD=NEW for another spelling, or train with {}",
                     option_name("rename"), option_name("shared-columns"));
}

// A further training file may have more columns only if they would be left out.
void refuse_new_features(const Plan& plan, const Header& header, ColumnFinder& finder) {
  for (const roles::Finding& finding : plan.left_out) finder.take(finding.column);
  const Names rest = finder.rest();
  Names extra;
  for (std::size_t column = 0; column < rest.size(); ++column) {
    if (!rest[column].empty() && !roles::judge_by_name(header, column)) {
      extra.push_back(rest[column]);
    }
  }
  if (!extra.empty()) {
    throw Error(fmt::format("{} has other columns than {}: it also has {}; {}", header.input,
                            plan.input, shown_list(extra), how_to_match()));
  }
}

std::vector<std::size_t> find_all(const Names& names, const Names& wanted) {
  std::vector<std::size_t> places;
  for (const std::string& name : wanted) {
    const Place place = find_name(names, name);
    if (!place) return {};
    places.push_back(*place);
  }
  return places;
}

}  // namespace

void complete_header(Header& header, const ReadOptions& options, const Names& columns,
                     const std::string& label) {
  // With a header, renaming comes first, so that a layout can match the new names. Without one, the
  // layout supplies the names that are then renamed.
  if (header.first_row.empty()) roles::rename_columns(header, options.rename);
  roles::recognise_layout(header);
  if (!header.first_row.empty()) roles::rename_columns(header, options.rename);
  roles::match_spellings(header, columns);
  header.ends_with_label = header.dialect.format == Format::arff;
  Names& missing = header.dialect.missing;
  if (const roles::Layout* layout = header.layout) {
    missing.insert(missing.end(), layout->missing.begin(), layout->missing.end());
  }
  missing.insert(missing.end(), options.missing.begin(), options.missing.end());
  if (header.first_row.empty() || header.layout || columns.empty()) return;
  // Two files whose names are 0, 1, 2 match by those.
  const bool is_numbered = header.has_names;
  if (is_numbered && std::ranges::count(columns, "0") > 0) return;
  const std::size_t start = is_numbered && header.fields.front().name != "0" ? 1 : 0;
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

void refuse_late_labels(const Header& header) {
  throw Error(
      fmt::format("{} has labels, which would be lost as the first file has none; give a "
                  "file with labels first",
                  header.input));
}

void refuse_lacking(const Plan& plan, const std::string& input, const Names& columns) {
  throw Error(fmt::format("{} has other columns than {}: it lacks {}; {}", input, plan.input,
                          shown_list(columns), how_to_match()));
}

Names absent_features(const Plan& plan, const Binding& binding) {
  Names absent;
  for (std::size_t feature = 0; feature < binding.features.size(); ++feature) {
    if (!binding.features[feature]) absent.push_back(plan.features[feature].name);
  }
  return absent;
}

Binding bind(const Plan& plan, const Header& header, const BindingRules& rules) {
  ColumnFinder finder(header);
  Binding binding;
  Names lacking;
  const auto require = [&](const std::string& name) {
    const Place place = finder.take(name);
    if (!place) lacking.push_back(name);
    return place;
  };
  for (const roles::PlannedColumn& feature : plan.features)
    binding.features.push_back(require(feature.name));
  if (header.is_batch && rules.is_provisional && 2 * lacking.size() <= plan.features.size()) {
    lacking.clear();
  }
  // JSON lines omit missing cells, so a file may lack some features. One that lacks over three
  // quarters of them is another kind of log, and is refused.
  if (header.omits_missing_cells && 4 * lacking.size() <= 3 * plan.features.size()) lacking.clear();
  if (plan.metadata) binding.metadata = require(plan.metadata->name);
  if (!plan.time_of_day.empty()) binding.time_of_day = require(plan.time_of_day);

  const Names names = header.names();
  for (const Names& time : plan.times) binding.times.push_back(find_all(names, time));
  if (!plan.hosts.empty()) binding.hosts = find_name(names, plan.hosts);
  if (const Place weights = roles::find_weights(finder.rest())) {
    finder.take(names[*weights]);
    if (!plan.ignores_weights) binding.weight = weights;
  }
  // The coarse label may also have been kept as a feature.
  if (!plan.coarse_label.empty()) binding.coarse_label = find_name(names, plan.coarse_label);
  for (const std::string& name : plan.second_labels) {
    binding.second_labels.push_back(find_name(names, name));
  }
  binding.label = finder.take(plan.label);
  // Files of one kind differ in what they call the label, and exports call it "class".
  if (!binding.label) {
    const roles::Labels own = roles::find_labels(header, finder.rest());
    const bool was_passed_over =
        own.fine && roles::lists(plan.columns, names[*own.fine]) &&
        (names[*own.fine] != roles::exported_label || plan.labels_by_file());
    if (own.fine && !was_passed_over) binding.label = finder.take(names[*own.fine]);
  }
  binding.labels_by_file =
      plan.labels_by_file() && !binding.label && !header.is_batch && !header.path.empty();
  if (!binding.label && !binding.labels_by_file && rules.needs_label) {
    if (plan.labels_by_file() && header.path.empty()) {
      throw Error(fmt::format("{}: {} has no file name, and no column {}",
                              option_name("label-from-file"), header.input, shown(plan.label)));
    }
    lacking.push_back(plan.label);
  }

  if (!lacking.empty()) refuse_lacking(plan, header.input, lacking);
  if (!rules.admits_other_columns && !header.is_batch) refuse_new_features(plan, header, finder);
  return binding;
}

}  // namespace leanset::io
