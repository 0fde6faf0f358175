#include "io/training/class_map.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "io/layouts.hpp"
#include "io/text/blocks.hpp"
#include "io/text/rows.hpp"
#include "leanset/error.hpp"

namespace leanset::io {
namespace {

// The columns that are not empty. A header is their first line, and does no harm: no row has that
// label.
std::vector<Names> read_columns(const std::string& path, const ReadOptions& options) {
  const Communicator alone;
  BlockReader reader(alone, path, options.encoding);
  const Header header = reader.next_header().value_or(Header{});
  std::vector<Names> columns(header.fields.size());
  const auto add = [&](std::size_t column, std::string_view text) {
    columns[column].push_back(valid_utf8(trim(text)));
  };
  for (std::size_t column = 0; column < header.name_cells.size(); ++column) {
    add(column, header.name_cells[column]);
  }
  RowSplitter splitter(header);
  while (const std::optional<Block> block = reader.next_block(options.block_bytes, std::nullopt)) {
    splitter.split(*block, [&](const Batch& batch) {
      for (std::size_t row = 0; row < batch.rows(); ++row) {
        for (std::size_t column = 0; column < columns.size(); ++column) {
          add(column, token_text(batch.token(row, column), header.dialect));
        }
      }
    });
  }
  std::erase_if(columns,
                [](const Names& cells) { return std::ranges::all_of(cells, &std::string::empty); });
  return columns;
}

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

Renaming read_class_map(const std::string& path, const Renaming& seen, const ReadOptions& options) {
  auto [labels, classes] = choose_columns(path, read_columns(path, options), seen);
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

}  // namespace leanset::io
