// How a ColumnBuilder takes cells that come as numbers or categories. Such a cell means what its
// text would, so `interpret` sees each category once. It also sees the distinct numbers of a column
// for as long as they may turn out to be names, as a label's are. Any other number is its own
// value.

#include <algorithm>
#include <cmath>
#include <limits>

#include "io/coding/column_builder.hpp"
#include "io/text/scan.hpp"

namespace leanset::io {
namespace {

/// So many numbers of a numeric column are remembered, and more only as they recur.
constexpr std::size_t first_typed_numbers = 2048;
constexpr Code not_met = std::numeric_limits<Code>::max();

std::string spell(double number) {
  return number_text(number);
}
std::string spell(std::int64_t number) {
  return std::to_string(number);
}

}  // namespace

Code ColumnBuilder::look_up_copy(std::string_view token, std::size_t column, std::int64_t line) {
  if (token.find('\0') != std::string_view::npos) {
    header_->refuse(line, "column " + shown(name_) + " holds a NUL byte");
  }
  padded_.assign(token).append(text_padding, ' ');
  return look_up_token({padded_.data(), token.size()}, column, line);
}

template <class Number>
Code ColumnBuilder::look_up_number(Number number, std::size_t column, std::int64_t line) {
  if (const std::optional<Code> known = typed_numbers_.find_number(number)) return *known;
  const auto value = static_cast<double>(number);
  const bool needs_text = kind_ == Kind::nominal || all_spelled_ || !std::isfinite(value);
  const Code entry = std::ranges::count(missing_numbers_, value) > 0 ? missing_code
                     : needs_text ? look_up_copy(spell(number), column, line)
                                  : add_entry(value);
  const std::size_t allowance = first_typed_numbers + 4 * typed_recurrences_;
  if (needs_text || typed_number_count_ < std::min(allowance, most_remembered_numbers)) {
    typed_numbers_.insert_number(number, entry);
    ++typed_number_count_;
  }
  return entry;
}

template <class Cells>
void ColumnBuilder::look_up_codes(const ColumnBatch& batch, std::size_t column, const Cells& cells,
                                  std::span<Code> entries) {
  if (category_version_ != cells.version) {
    category_entries_.assign(1 + cells.dictionary.size(), not_met);
    category_entries_.front() = missing_code;
    category_version_ = cells.version;
  }
  // Most batches bring no new value, so a first loop without branches settles them.
  Code* const known = category_entries_.data() + 1;
  const std::int32_t* const codes = cells.codes;
  const std::uint32_t* const indices = batch.indices.data();
  Code all_bits = 0;
  for (std::size_t row = 0; row < entries.size(); ++row) {
    entries[row] = known[std::max(codes[indices[row]], -1)];
    all_bits |= entries[row];
  }
  for (std::size_t row = 0; all_bits == not_met && row < entries.size(); ++row) {
    if (entries[row] != not_met) continue;
    const std::int32_t code = codes[indices[row]];
    if (known[code] == not_met) {
      const auto& value = cells.dictionary[code];
      if constexpr (std::is_same_v<Cells, CodedNumbers>) {
        // A dictionary has each number once, so asking the table pays only for a small one.
        const bool is_plain = cells.dictionary.size() > first_typed_numbers && !all_spelled_ &&
                              takes_plain_numbers_ && std::isfinite(value);
        known[code] = is_plain ? add_entry(value) : look_up_number(value, column, batch.lines[row]);
      } else {
        known[code] = look_up_copy(value, column, batch.lines[row]);
      }
    }
    entries[row] = known[code];
  }
}

// As for text, one probe of the table settles most cells, and numbers that never recur skip it.
template <class Number>
void ColumnBuilder::look_up_numbers(NumberCells<Number> cells, const ColumnBatch& batch,
                                    std::size_t column, Scratch& scratch) {
  Code* const entries = scratch.entries.data();
  const auto look_up_row = [&](std::size_t row) {
    entries[row] = look_up_number(cells[batch.indices[row]], column, batch.lines[row]);
  };
  if (unchecked_batches_ > 0) {
    --unchecked_batches_;
    for (std::size_t row = 0; row < batch.rows(); ++row) {
      const auto value = static_cast<double>(cells[batch.indices[row]]);
      if (std::isfinite(value)) {
        entries[row] = add_entry(value);
      } else {
        look_up_row(row);
      }
    }
    return;
  }

  // No store's address depends on a probe, so the processor can run many probes at once.
  const TokenTable::View table = typed_numbers_.view();
  for (Code* next = entries; const std::uint32_t index : batch.indices) {
    const auto [entry, is_known] = table.probe_number(cells[index]);
    *next++ = entry | (Code{is_known} - 1);  // not_met, unless it is known
  }
  const std::span found(entries, batch.rows());
  Code recurrences = 0;
  Code unknown = 0;
  for (const Code entry : found) {
    recurrences += (entry >= common_entries) & (entry != not_met);
    unknown += entry == not_met;
  }
  typed_recurrences_ += recurrences;
  const std::size_t entries_before = numbers_.size();
  for (Code* next = entries; unknown > 0; --unknown, ++next) {
    next = std::find(next, entries + found.size(), not_met);
    look_up_row(next - entries);
  }

  const bool seem_distinct = recurrences == 0 && typed_number_count_ >= first_typed_numbers &&
                             8 * (numbers_.size() - entries_before) > 7 * batch.rows();
  if (seem_distinct && takes_plain_numbers_ && !all_spelled_) {
    unchecked_batches_ = batches_after_no_help;
    numbers_.reserve(std::visit([](const auto& rows) { return rows.capacity(); }, rows_));
  }
}

Code ColumnBuilder::look_up(const ColumnBatch& batch, std::size_t row, std::size_t column) {
  if (const auto* const text = std::get_if<TextCells>(&batch.columns[column])) {
    return look_up_token((*text)[batch.indices[row]], column, batch.lines[row]);
  }
  std::string scratch;
  return look_up_copy(batch.token(row, column, scratch), column, batch.lines[row]);
}

void ColumnBuilder::look_up(const ColumnBatch& batch, std::size_t column, Scratch& scratch) {
  std::vector<Code>& entries = scratch.entries;
  entries.resize(batch.rows());
  const auto look_up_all = [&]<class Cells>(const Cells& cells) {
    if constexpr (std::is_same_v<Cells, TextCells>) {
      look_up_text({batch, cells, column}, scratch);
    } else if constexpr (requires { cells.dictionary; }) {
      look_up_codes(batch, column, cells, entries);
    } else {
      look_up_numbers(cells, batch, column, scratch);
    }
  };
  std::visit(look_up_all, batch.columns[column]);
}

}  // namespace leanset::io
