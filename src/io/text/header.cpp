#include "io/text/header.hpp"

#include <fmt/format.h>

#include <unordered_map>
#include <unordered_set>

#include "base/names.hpp"
#include "base/option_name.hpp"
#include "io/limits.hpp"
#include "io/text/records.hpp"
#include "io/text/scan.hpp"
#include "leanset/error.hpp"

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
          "{}: two column names are not UTF-8, and both would become {}; give " OPTION("encoding"),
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
