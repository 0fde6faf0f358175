#include <map>

#include "io/text/header.hpp"
#include "io/text/records.hpp"
#include "roles/by_name.hpp"

namespace leanset::io {
namespace {

Kind kind_of_zeek_type(std::string_view type) {
  static const std::map<std::string_view, Kind> kinds = {
      {"count", Kind::numeric},    {"int", Kind::numeric},   {"double", Kind::numeric},
      {"interval", Kind::numeric}, {"port", Kind::numeric},  {"time", Kind::date},
      {"addr", Kind::address},     {"subnet", Kind::address}};
  const auto found = kinds.find(type);
  if (found != kinds.end()) return found->second;
  // A container, such as vector[interval], is one value, even where it has one number.
  const bool is_text = type == "string" || type == "enum" || type == "bool" || type.ends_with(']');
  return is_text ? Kind::text : Kind::unknown;
}

}  // namespace

void split_zeek_line(std::string_view line, const Dialect& dialect,
                     std::vector<std::string_view>& tokens) {
  split_record(line, dialect, tokens);
  const std::string_view last = tokens.back();
  tokens.pop_back();
  split_at_blanks(last, dialect, tokens);
}

std::optional<TextHeader> read_zeek_header(const TextStart& opening, std::size_t start) {
  TextHeader header;
  header.dialect = {.format = Format::zeek, .separator = '\t'};
  std::string unset = "-";
  std::string empty(empty_value);
  std::vector<std::string_view> tokens;
  std::size_t at = start;
  for (std::size_t end = 0; at < opening.text.size(); at = end) {
    end = next_line(opening.text, at);
    const std::string_view line = trim(opening.text.substr(at, end - at));
    if (line.empty()) continue;
    if (!line.starts_with('#')) break;
    if (line.starts_with("#separator ") && line != "#separator \\x09") {
      const auto code =
          line.size() == 15 ? parse_hexadecimal("0" + std::string(line.substr(12))) : std::nullopt;
      if (!code || *code < ' ' || *code > '~') opening.refuse(at, "an unusable #separator");
      header.dialect.separator = static_cast<char>(*code);
    }
    split_zeek_line(line, header.dialect, tokens);
    if (tokens.size() < 2) continue;
    if (tokens[0] == "#unset_field") unset = tokens[1];
    if (tokens[0] == "#empty_field") empty = tokens[1];
    if (tokens[0] == "#fields") {
      header.name_cells.assign(tokens.begin() + 1, tokens.end());
      header.fields.clear();
      for (const std::string& name : header.name_cells) header.fields.push_back({.name = name});
    }
    if (tokens[0] == "#types" && tokens.size() == header.fields.size() + 1) {
      for (std::size_t index = 0; index < header.fields.size(); ++index) {
        Field& field = header.fields[index];
        field.kind = kind_of_zeek_type(tokens[index + 1]);
        // Zeek has no type for classes, so a label that is a string is not free text.
        if (field.kind == Kind::text && roles::is_label_name(field.name))
          field.kind = Kind::unknown;
      }
    }
  }
  if (at == opening.text.size() && !opening.complete) return std::nullopt;
  if (header.fields.empty()) opening.refuse(at, "the Zeek log has no #fields line before this");
  header.dialect.missing = {unset};
  if (empty != unset) header.dialect.empty_mark = empty;
  header.bytes = at;
  return header;
}

}  // namespace leanset::io
