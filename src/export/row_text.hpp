#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "export/cell_text.hpp"
#include "export/write.hpp"
#include "leanset/table.hpp"

namespace leanset {

/// Turns a table's rows into lines. Dictionary entries are formatted once, and then copied.
class RowText {
 public:
  RowText(const Table& table, ExportFormat format, const WriteOptions& options);

  void append(std::size_t first_row, std::size_t rows, std::vector<char>& text);

 private:
  /// A column's dictionary as text, each entry with a comma after it.
  struct Cells {
    std::string text;
    std::vector<std::size_t> starts = {0};
    std::size_t longest = 0;
    /// Set instead for numbers that hardly repeat, whose text would outweigh the table.
    const double* numbers = nullptr;

    void add(std::string_view cell);
    char* put(char* out, Code code) const;
  };

  char* put_line(char* out, std::size_t row, const Code* codes) const;

  const Table& table_;
  ExportFormat format_;
  const WriteOptions& options_;
  std::vector<Cells> features_;
  Cells classes_;
  std::size_t batch_rows_;
  std::vector<Code> codes_;
  std::vector<char> lines_;
};

}  // namespace leanset
