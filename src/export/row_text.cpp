#include "export/row_text.hpp"

#include <fmt/compile.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "base/number_text.hpp"
#include "roles/label_column.hpp"
#include "roles/layouts.hpp"

namespace leanset {
namespace {

constexpr std::size_t longest_number = 32;
constexpr std::size_t most_stored_numbers = 1 << 16;
/// Cells are copied in whole steps, which may run past their ends.
constexpr std::size_t copy_step = 16;
constexpr std::size_t batch_bytes = 1 << 16;

/// The shortest text that reads back as the same number.
char* put_number(char* out, double number) {
  if (std::abs(number) < 1e15) {
    const auto whole = static_cast<std::int64_t>(number);
    if (static_cast<double>(whole) == number) return fmt::format_to(out, FMT_COMPILE("{}"), whole);
  }
  return fmt::format_to(out, FMT_COMPILE("{}"), number);
}

}  // namespace

void RowText::Cells::add(std::string_view cell) {
  text.resize(starts.back());
  text.append(cell).push_back(',');
  starts.push_back(text.size());
  text.append(copy_step, ' ');
  longest = std::max(longest, cell.size() + 1);
}

inline char* RowText::Cells::put(char* out, Code code) const {
  if (numbers != nullptr && code != missing_code) {
    out = put_number(out, numbers[code]);
    *out = ',';
    return out + 1;
  }
  const char* const cell = text.data() + starts[code];
  const std::size_t length = starts[code + 1] - starts[code];
  std::memcpy(out, cell, copy_step);
  if (length > copy_step) std::memcpy(out, cell, length);
  return out + length;
}

RowText::RowText(const Table& table, ExportFormat format, const WriteOptions& options)
    : table_(table), format_(format), options_(options) {
  for (const Column& column : table.features) {
    Cells& cells = features_.emplace_back();
    const bool marks_numbers =
        format == ExportFormat::csv && !column.is_numeric() && !roles::is_known_flag(column.name);
    for (const std::string& word : column.words) {
      const bool is_marked = marks_numbers && std::isfinite(parse_cell_number(word).value_or(NAN));
      cells.add(cell_text(is_marked ? roles::exported_category_mark + word : word, format));
    }
    if (!column.is_numeric()) continue;
    cells.add(cell_text("", format));
    if (column.numbers.size() > std::min(most_stored_numbers, table.rows())) {
      cells.numbers = column.numbers.data();
      cells.longest = longest_number;
      continue;
    }
    std::array<char, longest_number> digits{};
    for (std::size_t code = 1; code < column.numbers.size(); ++code) {
      cells.add({digits.data(), put_number(digits.data(), column.numbers[code])});
    }
  }
  classes_.add(cell_text("", format));
  for (const std::string& name : table.classes) classes_.add(cell_text(name, format));

  std::size_t longest_line = classes_.longest + longest_number;
  for (const Cells& cells : features_) longest_line += cells.longest;
  batch_rows_ = std::max<std::size_t>(1, batch_bytes / longest_line);
  codes_.resize(batch_rows_ * features_.size());
  lines_.resize(batch_rows_ * longest_line + copy_step);
}

inline char* RowText::put_line(char* out, std::size_t row, const Code* codes) const {
  char* const start = out;
  for (const Cells& cells : features_) out = cells.put(out, *codes++);
  if (options_.weights && format_ == ExportFormat::csv) {
    out = fmt::format_to(out, FMT_COMPILE("{},"), table_.weight(row));
  }
  if (options_.labels) {
    const ClassId label = table_.labels[row];
    out = classes_.put(out, label == no_class ? missing_code : label + 1);
  }
  if (options_.weights && format_ == ExportFormat::arff) {
    out = fmt::format_to(out, FMT_COMPILE("{{{}}},"), table_.weight(row));
  }
  // A row of one missing cell must not become an empty line, which readers skip.
  if (out - start <= 1) out = std::copy_n("\"\",", 3, start);
  out[-1] = '\n';
  return out;
}

void RowText::append(std::size_t first_row, std::size_t rows, std::vector<char>& text) {
  const std::size_t width = features_.size();
  for (std::size_t first = first_row; first < first_row + rows; first += batch_rows_) {
    const std::size_t count = std::min(batch_rows_, first_row + rows - first);
    for (std::size_t feature = 0; feature < width; ++feature) {
      table_.features[feature].codes.visit([&](auto codes) {
        for (std::size_t i = 0; i < count; ++i) codes_[i * width + feature] = codes[first + i];
      });
    }
    char* out = lines_.data();
    for (std::size_t i = 0; i < count; ++i) {
      out = put_line(out, first + i, codes_.data() + i * width);
    }
    text.insert(text.end(), lines_.data(), out);
  }
}

}  // namespace leanset
