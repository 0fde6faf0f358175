#include "io/layouts.hpp"

#include <toml++/toml.h>

#include <algorithm>
#include <unordered_set>

#include "leanset/base/names.hpp"

namespace leanset::io {
namespace {

Names names_in(const toml::array* array) {
  Names names;
  for (std::size_t index = 0; array != nullptr && index < array->size(); ++index) {
    names.emplace_back((*array)[index].value_or(""));
  }
  return names;
}

Layout parse_layout(std::string_view text) {
  const toml::table file = toml::parse(text);
  const auto names = [&](std::string_view key) { return names_in(file[key].as_array()); };
  const auto headed = [&](std::string_view key) {
    Lists all;
    if (const toml::table* table = file[key].as_table()) {
      for (const auto& [heading, list] : *table) {
        all.emplace_back(heading.str(), names_in(list.as_array()));
      }
    }
    return all;
  };
  return {.name = file["name"].value_or(""),
          .needs = names("needs"),
          .columns = names("columns"),
          .fewest_columns = file["fewest_columns"].value_or(names("columns").size()),
          .first_row = headed("first_row"),
          .label = names("label"),
          .coarse_label = names("coarse_label"),
          .normal = names("normal"),
          .synonyms = headed("synonyms"),
          .families = headed("families"),
          .nominal = names("nominal"),
          .hexadecimal = names("hexadecimal"),
          .missing = names("missing"),
          .left_out = headed("left_out"),
          .day_first = file["day_first"].value_or(false)};
}

bool fits_first_row(const Layout& layout, const Names& row) {
  if (row.size() < layout.fewest_columns || row.size() > layout.columns.size()) return false;
  return std::ranges::any_of(layout.first_row, [&](const auto& expected) {
    const auto column = std::ranges::find(layout.columns, expected.first) - layout.columns.begin();
    return lists(expected.second, row.at(column));
  });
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

void recognise_layout(Header& header) {
  std::unordered_set<std::string> present;
  for (const Field& field : header.fields) present.insert(loose_name(field.name));
  const auto fits = [&](const Layout& layout) {
    if (!header.first_row.empty()) return fits_first_row(layout, header.first_row);
    return std::ranges::all_of(
        layout.needs, [&](const auto& name) { return present.contains(loose_name(name)); });
  };
  const auto layout = std::ranges::find_if(known_layouts(), fits);
  if (layout == known_layouts().end()) return;

  header.layout = &*layout;
  Names& missing = header.dialect.missing;
  missing.insert(missing.end(), layout->missing.begin(), layout->missing.end());
  for (std::size_t column = 0; column < header.fields.size(); ++column) {
    Field& field = header.fields[column];
    if (!header.first_row.empty()) field = {.name = layout->columns[column]};
    if (field.kind == Kind::unknown && lists(layout->nominal, field.name)) {
      field.kind = Kind::nominal;
    }
    field.hexadecimal = lists(layout->hexadecimal, field.name);
  }
}

}  // namespace leanset::io
