#include "io/text/other_formats.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <vector>

#include "io/text/records.hpp"
#include "leanset/error.hpp"

namespace leanset::io {
namespace {

using namespace std::string_view_literals;

struct OtherFormat {
  std::string_view mark;
  std::string_view name;
  std::string_view remedy;
};

constexpr std::string_view make_flows =
    "turn its packets into flows first, with Zeek, Suricata or CICFlowMeter";
constexpr std::string_view save_table = "save the table as CSV";
constexpr std::string_view unpack = "unpack it first";

constexpr std::array other_formats = {
    OtherFormat{"\xd4\xc3\xb2\xa1", "a packet capture (pcap)", make_flows},
    OtherFormat{"\xa1\xb2\xc3\xd4", "a packet capture (pcap)", make_flows},
    OtherFormat{"\x4d\x3c\xb2\xa1", "a packet capture (pcap)", make_flows},
    OtherFormat{"\xa1\xb2\x3c\x4d", "a packet capture (pcap)", make_flows},
    OtherFormat{"\x0c\xa5", "a binary file of nfdump's", "convert it with nfdump -o csv"},
    OtherFormat{"\xd0\xcf\x11\xe0", "an Excel workbook (xls) or Office document", save_table},
    OtherFormat{"\x89HDF", "an HDF5 file", save_table},
    OtherFormat{"ARROW1\0"sv, "an Arrow (Feather) file", save_table},
    OtherFormat{"Obj\1", "an Avro file", save_table},
    OtherFormat{"\x93NUMPY", "a NumPy array (npy)", save_table},
    OtherFormat{"\x80\4\x95", "a Python pickle", save_table},
    OtherFormat{"\x80\5\x95", "a Python pickle", save_table},
    OtherFormat{"SQLite format 3\0"sv, "an SQLite database", save_table},
    OtherFormat{"%PDF-", "a PDF document", save_table},
    OtherFormat{"7z\xbc\xaf", "a 7z archive", unpack},
    OtherFormat{"Rar!\x1a", "a RAR archive", unpack},
    OtherFormat{"\4\x22\x4d\x18", "compressed with LZ4", unpack},
    OtherFormat{"PK\3\4", "a zip or xlsx file inside another archive", unpack}};

[[noreturn]] void refuse_format(std::string_view input, std::string_view name,
                                std::string_view remedy) {
  throw Error(fmt::format("{} is {}, which is not read; {}", input, name, remedy));
}

// Its first bytes are line ends, and the mark of its byte order follows.
bool is_pcapng(std::string_view start) {
  return start.starts_with("\n\r\r\n") && start.size() >= 12 &&
         (start.substr(8, 4) == "\x4d\x3c\x2b\x1a" || start.substr(8, 4) == "\x1a\x2b\x3c\x4d");
}

/// A line such as "+1 3:0.5 7:2", after any comments.
bool is_libsvm(std::string_view text) {
  while (text.starts_with('#')) text.remove_prefix(next_line(text, 0));
  const std::string_view line = text.substr(0, next_line(text, 0));
  std::vector<std::string_view> words;
  split_at_blanks(line.substr(0, line.find('#')), {.format = Format::verbatim}, words);
  const auto is_pair = [](std::string_view word) {
    const std::size_t colon = word.find_first_not_of("0123456789");
    return word.starts_with("qid:") || (colon > 0 && colon != npos && word[colon] == ':' &&
                                        parse_number(word.substr(colon + 1)));
  };
  return words.size() >= 2 && parse_number(words.front()) &&
         std::all_of(words.begin() + 1, words.end(), is_pair);
}

/// An array of objects, or an object that is spread over lines.
bool is_json_document(std::string_view text) {
  text = trim(text);
  if (text.starts_with('[')) return trim(text.substr(1)).starts_with('{');
  return trim(text.substr(0, next_line(text, 0))) == "{";
}

/// Rows as arrays, or all of a table in one object, as pandas writes unless it is asked for lines.
bool is_json_table(std::string_view text) {
  text = trim(text);
  const std::string_view line = trim(text.substr(0, next_line(text, 0)));
  if (line.starts_with('[')) {
    const bool has_value = line.find_first_of("0123456789-\"") == 1;
    return line.starts_with("[[") ||
           (has_value && line.find(']') == line.size() - 1 && line.find(',') != npos);
  }
  if (!line.starts_with("{\"") || line.size() < text.size()) return false;
  const std::string_view value = trim(line.substr(line.find(':') + 1));
  return value.starts_with("{\"0\":") || line.starts_with("{\"columns\":[") ||
         line.starts_with("{\"schema\":{\"fields\":");
}

}  // namespace

// The byte after the mark keeps a column called PAR1 from counting.
bool is_parquet(std::string_view start) {
  return start.starts_with("PAR1") && start.size() > 4 && start[4] < ' ' && !is_blank(start[4]);
}

void refuse_other_format(std::string_view input, std::string_view start) {
  for (const OtherFormat& format : other_formats) {
    if (start.starts_with(format.mark)) refuse_format(input, format.name, format.remedy);
  }
  if (is_pcapng(start)) refuse_format(input, "a packet capture (pcapng)", make_flows);
  if (is_parquet(start)) {
    refuse_format(input, "Parquet in a pipe or an archive", "give the Parquet file itself");
  }
  start = without_byte_order_mark(start);
  if (is_libsvm(start)) refuse_format(input, "in LIBSVM's sparse format", save_table);
  if (is_json_document(start)) {
    refuse_format(input, "JSON without one object on each line",
                  "make JSON lines of it, with jq -c '.[]' for an array and jq -c . otherwise");
  }
  if (is_json_table(start)) {
    refuse_format(input, "JSON without an object for each row",
                  "save it as CSV, or with pandas' to_json(orient='records', lines=True)");
  }
}

void refuse_spreadsheet(std::string_view input) {
  refuse_format(input, "a spreadsheet, such as Excel's xlsx", save_table);
}

}  // namespace leanset::io
