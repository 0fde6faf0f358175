#include "io/json/json_header.hpp"

#include <fmt/format.h>
#include <simdjson.h>

#include "io/json/survey.hpp"
#include "io/text/blocks.hpp"
#include "leanset/error.hpp"

namespace leanset::io {
namespace {

// Suricata's events have a type, and with it a flow's id or an object that is named by the type.
bool starts_event_log(const TextHeader& header, std::string_view text) {
  JsonLineParser parser(header);
  std::string type;
  Names others;
  parser.for_each_line(text, 1, [&](std::string_view record) {
    parser.parse(record, [&](JsonKeys::Id key, std::string_view token) {
      const std::string& name = parser.keys().name(key);
      if (name == "event_type") type = trim(token);
      if (token.front() == '{' || name == "flow_id") others.push_back('"' + name + '"');
    });
    return false;
  });
  return !type.empty() &&
         std::ranges::count(others, type) + std::ranges::count(others, "\"flow_id\"") > 0;
}

std::vector<Field> survey_file(const Communicator& comm, const FileLocation& file,
                               const SourceOptions& options) {
  BlockReader reader(comm, file, options);
  TextHeader table;
  JsonSurvey survey(table);
  std::optional<std::int64_t> rows_left = options.head;
  constexpr std::uint64_t longest_table = std::uint64_t{1} << 44;
  for (std::uint64_t start = 0; rows_left != 0; start += longest_table) {
    std::optional<TextHeader> header = reader.next_header();
    if (!header) break;
    table = std::move(*header);
    while (table.omits_missing_cells && rows_left != 0) {
      const std::optional<TextBlock> block = reader.next_block(options.block_bytes, rows_left);
      if (!block) break;
      const std::int64_t rows = survey.add(block->text, block->first_line, start + block->offset);
      if (rows_left) *rows_left -= comm.sum(rows);
    }
  }
  return survey.fields(comm);
}

}  // namespace

bool is_json_lines(std::string_view text) {
  text = trim(text);
  // JSON has no comments, but the refusal of one should not speak of CSV.
  while (text.starts_with('#') || text.starts_with("//")) {
    text = trim(text.substr(next_line(text, 0)));
  }
  if (!text.starts_with('{')) return false;
  text = trim(text.substr(1));
  return text.starts_with('"') || text.starts_with('}');
}

std::optional<TextHeader> read_json_header(const TextStart& opening, std::size_t start) {
  TextHeader header{.bytes = start};
  header.input = opening.input;
  header.has_names = true;
  header.omits_missing_cells = true;
  header.dialect.format = Format::verbatim;
  const std::string_view text = opening.text.substr(start);
  header.is_event_log = starts_event_log(header, text);

  // Flows end late, so many other events may come before the first.
  constexpr std::size_t most_awaited = 1 << 22;
  const std::string_view lines = text.substr(0, next_line(text, most_awaited));
  JsonSurvey survey(header);
  if (survey.add(lines, 1, 0, 1) == 0 && !opening.complete && lines == text) return std::nullopt;
  header.fields = survey.fields(Communicator());
  return header;
}

void complete_json_header(const Communicator& comm, const FileLocation* file,
                          const SourceOptions& options, TextHeader& header) {
  if (file != nullptr) {
    // The root may have opened the file alone before.
    SurveyedFields& surveyed = *options.surveyed;
    if (comm.sum(!surveyed.contains(file->path)) > 0) {
      surveyed[file->path] = survey_file(comm, *file, options);
    }
    header.fields = surveyed[file->path];
  }
  if (header.fields.empty() && !options.is_stream) {
    throw Error(fmt::format("{} has {}", header.input,
                            header.is_event_log ? "Suricata's events, but none is a flow"
                                                : "JSON objects, but no fields"));
  }
  std::vector<Field> expected;
  expected.reserve(options.expected_columns.size());
  for (const std::string& name : options.expected_columns) expected.push_back({.name = name});
  // A first row with hardly any of them is from another kind of log, which is to be refused.
  Header widened = header;
  merge_fields(widened, expected);
  const std::size_t lacking = widened.fields.size() - header.fields.size();
  if (header.fields.empty() || (file == nullptr && 4 * lacking <= 3 * expected.size())) {
    header.fields = std::move(widened.fields);
  }
  header.spelt_names = header.names();
  settle_names(header);
}

Names strings_under(const std::string& json, std::string_view key) {
  simdjson::dom::parser parser;
  simdjson::dom::array array;
  Names strings;
  if (parser.parse(json)[key].get(array) != simdjson::SUCCESS) return strings;
  for (const simdjson::dom::element element : array) {
    if (element.is_string()) strings.emplace_back(element.get_string().value());
  }
  return strings;
}

}  // namespace leanset::io
