#pragma once

#include <fmt/format.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/option_name.hpp"
#include "io/header.hpp"

namespace leanset::io {

/// All that comes before a text file's first row.
struct TextHeader : Header {
  /// The cells of the line that names the columns, which joined files repeat. Empty if none does.
  Names name_cells;
  /// For each column of an ARFF file, the token that a sparse row leaves out.
  Names omitted;
  std::size_t bytes = 0;
  /// It is Suricata's log in JSON lines, of whose events only the flows are rows.
  bool is_event_log = false;
};

/// The start of an input.
struct TextStart {
  std::string_view input;
  /// Whole lines, followed by `text_padding`.
  std::string_view text;
  /// Nothing follows.
  bool complete = false;
  /// The user's words for a missing cell.
  std::span<const std::string> missing;
  /// As SourceOptions::known_columns.
  std::span<const std::string> known_columns;

  /// Throws an Error that names the line of a position in the text.
  [[noreturn]] void refuse(std::size_t position, std::string_view cause) const;
};

/// Nothing if it takes more of the text to tell. More text never changes the answer.
std::optional<TextHeader> read_header(const TextStart& opening);

// One for each format. They read from `start`, and leave the names as the file has them.
std::optional<TextHeader> read_csv_header(const TextStart& opening, std::size_t start);
std::optional<TextHeader> read_arff_header(const TextStart& opening, std::size_t start);
std::optional<TextHeader> read_zeek_header(const TextStart& opening, std::size_t start);

/// The tokens of a line of a Zeek log. IoT-23 adds its labels to the last one, after spaces.
void split_zeek_line(std::string_view line, const Dialect& dialect,
                     std::vector<std::string_view>& tokens);

inline std::string not_text() {
  return fmt::format(
      "a NUL byte, so this is a binary file and not a table; if it is UTF-16 text, give {} utf-16",
      option_name("encoding"));
}
inline constexpr std::string_view misplaced_quote =
    "a quote is not closed, or text follows a closing quote";

}  // namespace leanset::io
