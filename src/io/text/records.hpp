#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "io/text/cells.hpp"

// Where records and their cells begin and end. A record is a line, but for line ends inside CSV's
// quotes. Each function takes text that starts where a record does.

namespace leanset::io {

inline constexpr std::size_t npos = std::string_view::npos;

/// The position after the first line end at or after `from`, or else the end of the text.
std::size_t next_line(std::string_view text, std::size_t from);
/// The text up to its last line end, given that more may follow.
std::string_view whole_lines(std::string_view text);
std::string_view without_line_end(std::string_view record);

/// The length of the first record with its line end, or 0 if a quote in it is not closed.
std::size_t record_length(std::string_view lines, const Dialect& dialect);
/// The records that start before `reach`, as far as their quotes are closed.
std::string_view whole_records(std::string_view lines, std::size_t reach, const Dialect& dialect);
std::string_view first_records(std::string_view lines, std::int64_t count, const Dialect& dialect);

/// The position after the quote that closes the one at `open`, or npos.
std::size_t skip_quoted(std::string_view text, std::size_t open, const Dialect& dialect);

/// Replaces `tokens` with those of a record that has no line end. Returns false if its quotes are
/// out of place.
bool split_record(std::string_view record, const Dialect& dialect,
                  std::vector<std::string_view>& tokens);
/// Appends the tokens that blanks part.
void split_at_blanks(std::string_view text, const Dialect& dialect,
                     std::vector<std::string_view>& tokens);

/// The position of the first `wanted` outside ARFF's quotes, or npos.
std::size_t find_unquoted(std::string_view text, char wanted);

}  // namespace leanset::io
