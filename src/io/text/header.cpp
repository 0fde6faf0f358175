#include "io/text/header.hpp"

#include <fmt/format.h>

#include "base/names.hpp"
#include "io/json/json_header.hpp"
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

}  // namespace

void TextStart::refuse(std::size_t position, std::string_view cause) const {
  refuse_line(input, 1 + count_lines(text.substr(0, position)), cause);
}

std::optional<TextHeader> read_header(const TextStart& opening) {
  const std::string_view text = without_byte_order_mark(opening.text);
  const std::size_t start = opening.text.size() - text.size();
  if (opening.complete && trim(text).empty())
    throw Error(fmt::format("{} is empty", opening.input));
  if (is_json_lines(text)) return read_json_header(opening, start);
  const std::optional<Format> format = format_of(text);
  if (!format && !opening.complete) return std::nullopt;

  std::optional<TextHeader> header = format == Format::arff   ? read_arff_header(opening, start)
                                     : format == Format::zeek ? read_zeek_header(opening, start)
                                                              : read_csv_header(opening, start);
  if (!header) return std::nullopt;
  header->input = opening.input;
  header->has_names = !header->name_cells.empty();
  if (header->spelt_names.empty()) header->spelt_names = header->name_cells;
  settle_names(*header);
  return header;
}

}  // namespace leanset::io
