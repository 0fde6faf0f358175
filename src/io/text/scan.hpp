#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

// The passes over every byte, in vector code. A line ends at LF, at CR LF, or at a lone CR.

namespace leanset::io {

/// So many bytes must be readable after any text that is scanned or coded.
inline constexpr std::size_t text_padding = 128;

std::int64_t count_lines(std::string_view text);

struct Punctuation {
  char separator = ',';
  /// NUL stands for none, here and among the `marks`.
  char quote = '\0';
  std::array<char, 4> marks{};
};

struct CellIndex {
  std::size_t cells = 0;
  std::size_t lines = 0;
  /// There was no NUL, no lone CR and none of the marks, and quotes only wrapped whole cells with
  /// no separator, line end or quote inside. So every separator parts two cells.
  bool plain = true;
};

/// Writes the position that follows each separator and each LF. `after` needs room for
/// `text.size() + text_padding` of them.
CellIndex index_cells(std::string_view text, Punctuation punctuation, std::uint32_t* after);

}  // namespace leanset::io
