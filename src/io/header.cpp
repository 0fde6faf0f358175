#include "io/header.hpp"

#include <fmt/format.h>

#include <map>
#include <unordered_map>
#include <unordered_set>

#include "io/limits.hpp"
#include "io/records.hpp"
#include "io/scan.hpp"
#include "leanset/base/error.hpp"

namespace leanset::io {
namespace {

// Nothing if the text has only blank lines and ARFF's comments so far.
std::optional<Format> format_of(std::string_view text) {
  for (std::size_t at = 0, end = 0; at < text.size(); at = end) {
    end = next_line(text, at);
    const std::string_view line = trim(text.substr(at, end - at));
    if (line.empty() || line.starts_with('%')) continue;
    const std::string first = lower_case(line.substr(0, line.find_first_of(" \t'\"")));
    if (first == "@relation" || first == "@attribute") return Format::arff;
    return first == "#separator" || first == "#fields" ? Format::zeek : Format::csv;
  }
  return std::nullopt;
}

// A repeated name gets the suffix that pandas gives it, so files that went through pandas match.
void settle_names(Header& header) {
  std::unordered_map<std::string, std::string> spellings;
  for (std::size_t index = 0; index < header.fields.size(); ++index) {
    Field& field = header.fields[index];
    const std::string spelling(trim(field.name));
    field.unnamed = spelling.empty();
    field.name = field.unnamed ? fmt::format("column_{}", index + 1) : valid_utf8(spelling);
    if (!field.unnamed && spellings.emplace(field.name, spelling).first->second != spelling) {
      throw Error(fmt::format(
          "{}: two column names are not UTF-8, and both would become {}; give --encoding",
          header.input, shown(field.name)));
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
}

Kind kind_of_zeek_type(std::string_view type) {
  static const std::map<std::string_view, Kind> kinds = {
      {"count", Kind::numeric},    {"int", Kind::numeric},   {"double", Kind::numeric},
      {"interval", Kind::numeric}, {"port", Kind::numeric},  {"time", Kind::date},
      {"addr", Kind::address},     {"subnet", Kind::address}};
  const auto found = kinds.find(type);
  return found == kinds.end() ? Kind::unknown : found->second;
}

}  // namespace

std::vector<std::string> Header::names() const {
  std::vector<std::string> all;
  all.reserve(fields.size());
  for (const Field& field : fields) all.push_back(field.name);
  return all;
}

void Opening::refuse(std::size_t position, std::string_view cause) const {
  refuse_line(input, 1 + count_lines(text.substr(0, position)), cause);
}

void split_zeek_line(std::string_view line, const Dialect& dialect,
                     std::vector<std::string_view>& tokens) {
  split_record(line, dialect, tokens);
  const std::string_view last = tokens.back();
  tokens.pop_back();
  split_at_blanks(last, dialect, tokens);
}

std::optional<Header> read_zeek_header(const Opening& opening, std::size_t start) {
  Header header{.dialect = {.format = Format::zeek, .separator = '\t'}};
  std::string unset = "-";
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
    if (tokens[0] == "#fields") {
      header.name_cells.assign(tokens.begin() + 1, tokens.end());
      header.fields.clear();
      for (const std::string& name : header.name_cells) header.fields.push_back({.name = name});
    }
    if (tokens[0] == "#types" && tokens.size() == header.fields.size() + 1) {
      for (std::size_t index = 0; index < header.fields.size(); ++index) {
        header.fields[index].kind = kind_of_zeek_type(tokens[index + 1]);
      }
    }
  }
  if (at == opening.text.size() && !opening.complete) return std::nullopt;
  if (header.fields.empty()) opening.refuse(at, "the Zeek log has no #fields line before this");
  header.dialect.missing = {unset};
  header.bytes = at;
  return header;
}

std::optional<Header> read_header(const Opening& opening) {
  const std::string_view text = without_byte_order_mark(opening.text);
  const std::size_t start = opening.text.size() - text.size();
  if (opening.complete && trim(text).empty())
    throw Error(fmt::format("{} is empty", opening.input));
  if (text.starts_with("{\"")) {
    throw Error(fmt::format("{} is JSON, and only CSV, ARFF and Zeek's tab-separated logs are read",
                            opening.input));
  }
  const std::optional<Format> format = format_of(text);
  if (!format && !opening.complete) return std::nullopt;

  std::optional<Header> header = format == Format::arff   ? read_arff_header(opening, start)
                                 : format == Format::zeek ? read_zeek_header(opening, start)
                                                          : read_csv_header(opening, start);
  if (!header) return std::nullopt;
  if (header->fields.size() > most_columns) {
    throw Error(fmt::format("{} has {} columns, and the limit is {}", opening.input,
                            header->fields.size(), most_columns));
  }
  header->input = opening.input;
  settle_names(*header);
  return header;
}

}  // namespace leanset::io
