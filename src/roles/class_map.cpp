#include "roles/class_map.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "leanset/error.hpp"

namespace leanset::roles {
namespace {

// The labels and the classes: two columns in that order, or those that a header calls so.
std::pair<Names, Names> choose_columns(const std::string& path, const std::vector<Names>& columns,
                                       const Renaming& seen) {
  Names top;
  for (const Names& cells : columns) top.push_back(cells.front());
  const std::optional<std::size_t> labels = find_name(top, "label");
  const std::optional<std::size_t> classes = find_name(top, "class");
  const auto labels_in = [&](const Names& cells) {
    return std::ranges::count_if(cells, [&](auto& cell) { return seen.contains(key_of(cell)); });
  };
  // A data set may call its own labels "class".
  if (labels && classes && (columns.size() > 2 || labels_in(columns[1]) > labels_in(columns[0]))) {
    return {columns[*labels], columns[*classes]};
  }
  if (columns.size() == 2) return {columns[0], columns[1]};
  throw Error(
      fmt::format("{}: a class map has two columns, the label and its class, or a header "
                  "that names them 'label' and 'class'",
                  path));
}

}  // namespace

Renaming parse_class_map(const std::string& path, std::vector<Names> columns,
                         const Renaming& seen) {
  std::erase_if(columns,
                [](const Names& cells) { return std::ranges::all_of(cells, &std::string::empty); });
  auto [labels, classes] = choose_columns(path, columns, seen);
  Renaming map;
  Renaming spellings;
  for (std::size_t line = 0; line < labels.size(); ++line) {
    const std::string& label = labels[line] = tidy(labels[line]);
    if (classes[line].empty()) throw Error(fmt::format("{}: {} has no class", path, shown(label)));
    const std::string& name = spellings.emplace(key_of(classes[line]), classes[line]).first->second;
    if (map.emplace(key_of(label), name).first->second != name) {
      throw Error(fmt::format("{} gives {} two classes; its lines are read as 'label,class'", path,
                              shown(label)));
    }
  }
  Names unlisted;
  for (const auto& [key, name] : seen) {
    if (map.contains(key)) continue;
    if (const std::optional<std::size_t> line = find_name(labels, name)) {
      map[key] = map.at(key_of(labels[*line]));
    } else {
      unlisted.push_back(name);
    }
  }
  if (!unlisted.empty()) {
    throw Error(fmt::format("{} gives no class for {}", path, shown_list(unlisted)));
  }
  return map;
}

}  // namespace leanset::roles
