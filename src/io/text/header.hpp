#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/option_name.hpp"
#include "io/text/cells.hpp"

namespace leanset::io {

struct Layout;

/// What a column holds, as far as its file or its layout says.
enum class Kind { unknown, numeric, nominal, text, date, address };

struct Field {
  /// Valid UTF-8, not empty, and unlike the file's other names.
  std::string name;
  bool unnamed = false;
  Kind kind = Kind::unknown;
  /// Its numbers may be hexadecimal, with "-" for a missing one, as Argus writes ports.
  bool hexadecimal = false;
  /// The nominal values that an ARFF file lists, sorted.
  std::vector<std::string> declared;
  /// The token that a sparse ARFF row leaves out.
  std::string omitted = "0";
  /// The layout's column in whose place it stands, if that is one after the features.
  std::string stands_for;
};

/// All that comes before a file's first row.
struct Header {
  std::string input;
  Dialect dialect;
  std::vector<Field> fields;
  /// The cells of the line that names the columns, which joined files repeat. Empty if none does.
  std::vector<std::string> name_cells;
  /// The cells of the first row, if nothing names the columns, or they are named 0, 1, 2.
  std::vector<std::string> first_row;
  std::size_t bytes = 0;
  const Layout* layout = nullptr;

  std::vector<std::string> names() const;
};

/// The start of an input.
struct Opening {
  std::string_view input;
  /// Whole lines, followed by `text_padding`.
  std::string_view text;
  /// Nothing follows.
  bool complete = false;
  /// The user's words for a missing cell.
  std::span<const std::string> missing;

  /// Throws an Error that names the line of a position in the text.
  [[noreturn]] void refuse(std::size_t position, std::string_view cause) const;
};

/// Nothing if it takes more of the text to tell. More text never changes the answer.
std::optional<Header> read_header(const Opening& opening);

// One for each format. They read from `start`, and leave the names as the file has them.
std::optional<Header> read_csv_header(const Opening& opening, std::size_t start);
std::optional<Header> read_arff_header(const Opening& opening, std::size_t start);
std::optional<Header> read_zeek_header(const Opening& opening, std::size_t start);

/// The tokens of a line of a Zeek log. IoT-23 adds its labels to the last one, after spaces.
void split_zeek_line(std::string_view line, const Dialect& dialect,
                     std::vector<std::string_view>& tokens);

inline constexpr std::string_view not_text =
    "a NUL byte, so this is a binary file and not a table; if it is UTF-16 text, give " OPTION(
        "encoding") " utf-16";
inline constexpr std::string_view misplaced_quote =
    "a quote is not closed, or text follows a closing quote";

}  // namespace leanset::io
