#include "roles/layouts.hpp"

#include <algorithm>
#include <optional>
#include <span>
#include <unordered_map>
#include <unordered_set>

#include "base/names.hpp"
#include "base/text.hpp"
#include "roles/by_name.hpp"

namespace leanset::roles {
namespace {

bool fits_first_row(const Layout& layout, std::span<const std::string> row) {
  if (row.size() < layout.fewest_columns || row.size() > layout.columns.size()) return false;
  return std::ranges::any_of(layout.first_row, [&](const auto& expected) {
    const auto column = std::ranges::find(layout.columns, expected.first) - layout.columns.begin();
    return lists(expected.second, row[column]);
  });
}

// How many columns come before the layout's in a file without names: 1 if it has row numbers.
std::optional<std::size_t> find_start(const Layout& layout, std::span<const std::string> row) {
  if (fits_first_row(layout, row)) return 0;
  if (std::ranges::all_of(row.front(), is_digit) && fits_first_row(layout, row.subspan(1)))
    return 1;
  return std::nullopt;
}

// Users invent their own names for the columns after the features, so those are also matched by
// position.
void place_further_columns(const Layout& layout, Heading& heading) {
  if (layout.fewest_columns == layout.columns.size()) return;
  const Names features(layout.columns.begin(), layout.columns.begin() + layout.fewest_columns);
  const Names names = heading.names();
  std::size_t first = names.size();
  while (first > 0 && !lists(features, names[first - 1])) --first;
  if (first < features.size() || first == names.size()) return;
  const std::size_t places = layout.columns.size() - features.size();
  // More columns than that are the user's own features, unless the label leads them.
  if (names.size() - first > places && !is_label_name(names[first])) return;
  for (std::size_t place = 0; place < places && first + place < names.size(); ++place) {
    if (may_be_label(heading, first + place)) {
      heading.fields[first + place].stands_for = layout.columns[features.size() + place];
    }
  }
}

}  // namespace

const std::vector<Layout>& known_layouts() {
  static const std::vector<Layout> layouts = [] {
    std::vector<Layout> all;
    for (const char* text : {
#include "layout_files.inc"
         }) {
      all.push_back(parse_layout(text));
    }
    return all;
  }();
  return layouts;
}

bool lists(const Names& names, std::string_view name) {
  const std::string loose = loose_name(name);
  return std::ranges::any_of(names, [&](const auto& other) { return loose_name(other) == loose; });
}

std::string usual_spelling(std::string_view column) {
  static const auto usual = [] {
    std::unordered_map<std::string, std::string> by_name;
    for (const Layout& layout : known_layouts()) {
      for (const auto& [name, others] : layout.spellings) {
        for (const std::string& other : others) by_name[loose_name(other)] = loose_name(name);
      }
    }
    return by_name;
  }();
  const std::string name = loose_name(column);
  const auto found = usual.find(name);
  return found == usual.end() ? name : found->second;
}

bool is_known_flag(std::string_view column) {
  return std::ranges::any_of(known_layouts(),
                             [&](auto& layout) { return lists(layout.flags, column); });
}

void recognise_layout(Heading& heading, std::span<const Layout> layouts) {
  std::unordered_set<std::string> present;
  for (const Field& field : heading.fields) present.insert(loose_name(field.name));
  const auto is_present = [&](const auto& name) { return present.contains(loose_name(name)); };
  const auto fits = [&](const Layout& layout) {
    if (!heading.first_row.empty()) return find_start(layout, heading.first_row).has_value();
    return !layout.needs.empty() && std::ranges::all_of(layout.needs, is_present) &&
           (layout.needs_any.empty() || std::ranges::any_of(layout.needs_any, is_present));
  };
  const auto layout = std::ranges::find_if(layouts, fits);
  if (layout == layouts.end()) return;

  heading.layout = &*layout;
  if (heading.first_row.empty()) {
    place_further_columns(*layout, heading);
  } else {
    const std::size_t start = find_start(*layout, heading.first_row).value_or(0);
    for (std::size_t column = 0; column < heading.fields.size(); ++column) {
      heading.fields[column] = {.name = column < start ? "index" : layout->columns[column - start]};
    }
  }
  for (Field& field : heading.fields) {
    if (field.kind == Kind::unknown && lists(layout->nominal, field.name)) {
      field.kind = Kind::nominal;
    }
    field.dash_is_missing = lists(layout->dash_is_missing, field.name);
  }
}

}  // namespace leanset::roles
