#include "io/header.hpp"

#include <fmt/format.h>

#include <unordered_map>
#include <unordered_set>

#include "base/names.hpp"
#include "base/option_name.hpp"
#include "io/limits.hpp"
#include "leanset/error.hpp"
#include "roles/added_columns.hpp"
#include "roles/layouts.hpp"

namespace leanset::io {

std::string Header::place(std::int64_t line) const {
  return fmt::format("{}, {} {}", input, line_unit, line);
}

void Header::refuse(std::int64_t line, std::string_view cause) const {
  throw Error(fmt::format("{}: {}", place(line), cause));
}

// A repeated name gets the suffix that pandas gives it, so files that went through pandas match.
void settle_names(Header& header) {
  if (header.fields.size() > most_columns) {
    throw Error(fmt::format("{} has {} columns, and the limit is {}", header.input,
                            header.fields.size(), most_columns));
  }
  std::unordered_map<std::string, std::string> spellings;
  for (std::size_t index = 0; index < header.fields.size(); ++index) {
    Field& field = header.fields[index];
    const std::string spelling(trim(field.name));
    field.unnamed = spelling.empty();
    field.name = field.unnamed ? fmt::format("column_{}", index + 1) : valid_utf8(spelling);
    if (!field.unnamed && spellings.emplace(field.name, spelling).first->second != spelling) {
      throw Error(
          fmt::format("{}: two column names are not UTF-8, and both would become {}; give {}",
                      header.input, shown(field.name), option_name("encoding")));
    }
  }
  std::unordered_set<std::string> taken;
  std::unordered_map<std::string, int> repeats;
  for (Field& field : header.fields) {
    const std::string plain = field.name;
    while (!taken.insert(field.name).second) {
      field.name = fmt::format("{}.{}", plain, ++repeats[plain]);
    }
  }
  roles::recognise_added_columns(header);
}

void merge_fields(Header& header, std::span<const Field> others) {
  Names names = header.names();
  std::size_t next = 0;
  for (const Field& field : others) {
    const std::optional<std::size_t> place = find_name(names, field.name);
    if (!place) {
      names.insert(names.begin() + next, field.name);
      header.fields.insert(header.fields.begin() + next, field);
    }
    next = place.value_or(next) + 1;
  }
}

bool are_positions(std::span<const std::string> names) {
  if (!names.empty() && roles::lists({"", "index", "Unnamed: 0"}, names.front()))
    names = names.subspan(1);
  for (std::size_t column = 0; column < names.size(); ++column) {
    if (names[column] != std::to_string(column)) return false;
  }
  return !names.empty();
}

}  // namespace leanset::io
