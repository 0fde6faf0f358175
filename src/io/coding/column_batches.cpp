// How a ColumnBuilder gets through a batch quickly. Tokens that recur are found in its table, and
// plain decimals are parsed together. Only the rest go to `interpret`, which says what a cell
// means.

#include <fast_float/fast_float.h>

#include <algorithm>
#include <bit>
#include <bitset>
#include <cmath>
#include <numeric>

#include "base/random.hpp"
#include "io/coding/column_builder.hpp"
#include "io/text/decimals.hpp"

namespace leanset::io {
namespace {

// A few common values, such as 0, say nothing about whether the others recur.
constexpr Code common_entries = 64;
// How many batches skip the table before it is tried again.
constexpr int batches_after_no_help = 63;
constexpr int batches_after_little_help = 7;

}  // namespace

void ColumnBuilder::look_up(const Batch& batch, std::size_t column, Scratch& scratch) {
  scratch.entries.resize(batch.rows());
  scratch.unknown_rows.resize(batch.rows());
  if (unchecked_batches_ > 0 && were_all_plain_) {
    std::iota(scratch.unknown_rows.begin(), scratch.unknown_rows.end(), 0);
  } else {
    glance(batch, column, scratch);
  }
  if (scratch.unknown_rows.empty()) return;
  were_all_plain_ =
      parse_plain(batch, column, scratch) && scratch.unknown_rows.size() == batch.rows();
  if (unchecked_batches_ == 0) {
    add_checked(batch, column, scratch);
    return;
  }
  --unchecked_batches_;
  if (were_all_plain_ && !all_spelled_) {
    std::iota(scratch.entries.begin(), scratch.entries.end(), static_cast<Code>(numbers_.size()));
    numbers_.insert(numbers_.end(), scratch.numbers.begin(), scratch.numbers.end());
  } else {
    add_unchecked(batch, column, scratch);
  }
}

// Settles the short tokens that are in their first slot of the table: most cells of most files.
void ColumnBuilder::glance(const Batch& batch, std::size_t column, Scratch& scratch) const {
  Code* const entries = scratch.entries.data();
  std::uint32_t* unknown = scratch.unknown_rows.data();
  const char* const text = batch.text;
  const std::uint32_t* const starts = batch.starts + column;
  const TokenTable::Glance table = tokens_.glance();
  for (std::uint32_t row = 0; const std::uint32_t first : batch.firsts) {
    const std::uint32_t* const token = starts + first;
    const std::size_t length = token[1] - token[0] - 1;
    const std::uint64_t key = TokenTable::short_key(text + token[0], length);
    const TokenTable::Slot& slot = table.home(key);
    entries[row] = slot.entry;
    *unknown = row++;
    unknown += slot.key != key;
  }
  scratch.unknown_rows.resize(unknown - scratch.unknown_rows.data());
}

// Gives NaN to a token that needs `interpret`, and returns whether none does. A column's first
// number is evidence, and among other separators than commas so are short ones and the first point.
bool ColumnBuilder::parse_plain(const Batch& batch, std::size_t column, Scratch& scratch) const {
  const std::span<const std::uint32_t> rows = scratch.unknown_rows;
  scratch.numbers.resize(rows.size());
  if (!takes_plain_numbers_ || (kind_ == Kind::unknown && !first_number_)) {
    std::ranges::fill(scratch.numbers, NAN);
    return false;
  }
  const bool has_commas = header_->dialect.separator == ',';
  const std::size_t shortest = has_commas ? 4 : sizeof "-123.456";
  const bool awaits_point =
      !has_commas && header_->dialect.format == Format::csv && !notation_.decimal_point;
  if (parse_decimals(batch, column, rows, shortest, scratch.numbers.data()) && !awaits_point)
    return true;
  bool all_plain = true;
  for (std::size_t at = 0; double& number : scratch.numbers) {
    const std::uint32_t row = rows[at++];
    if (!std::isnan(number) && !awaits_point) [[likely]]
      continue;
    const std::string_view token = batch.token(row, column);
    const char* const begin = token.data();
    const char* const end = begin + token.size();
    const bool is_evidence = awaits_point && token.find('.') != std::string_view::npos;
    const bool is_plain = token.size() >= shortest && !is_evidence &&
                          fast_float::from_chars(begin, end, number).ptr == end;
    if (is_plain && std::isfinite(number)) continue;
    number = NAN;
    all_plain = false;
  }
  return all_plain;
}

// For numbers that do not recur: each gets an entry, and the table is not asked.
void ColumnBuilder::add_unchecked(const Batch& batch, std::size_t column, Scratch& scratch) {
  const std::span<const std::uint32_t> rows = scratch.unknown_rows;
  const std::span<const double> numbers = scratch.numbers;
  for (std::size_t at = 0; at < rows.size();) {
    const std::size_t first = at;
    const Code first_entry = numbers_.size();
    for (; at < rows.size() && !std::isnan(numbers[at]); ++at) {
      scratch.entries[rows[at]] = first_entry + (at - first);
    }
    numbers_.insert(numbers_.end(), numbers.begin() + first, numbers.begin() + at);
    for (const std::uint32_t row : rows.subspan(first, all_spelled_ ? at - first : 0)) {
      keep_spelling(scratch.entries[row], false, batch.token(row, column));
    }
    for (; at < rows.size() && std::isnan(numbers[at]); ++at) {
      scratch.entries[rows[at]] = look_up(batch, rows[at], column);
    }
  }
  if (all_spelled_ && kept_.size() > spelled_numbers) judge_spellings();
}

void ColumnBuilder::add_checked(const Batch& batch, std::size_t column, Scratch& scratch) {
  const Code entries_before = numbers_.size();
  for (std::size_t at = 0; const std::uint32_t row : scratch.unknown_rows) {
    const std::string_view token = batch.token(row, column);
    const double number = scratch.numbers[at++];
    const std::optional<Code> known = tokens_.find(token);
    scratch.entries[row] = known                ? *known
                           : std::isnan(number) ? interpret(batch, row, column)
                                                : add_number(number, token, token);
  }
  if (numbers_.size() > entries_before) judge_table(scratch.entries, entries_before);
}

// Numbers that skip the table may repeat, so their spellings are kept until enough are seen to
// differ. If that takes long, the table is worth asking after all.
void ColumnBuilder::judge_spellings() {
  std::bitset<32 * spelled_numbers> hashes;
  for (const Kept& kept : kept_) {
    if (kept.is_word) continue;
    hashes.set(scramble(std::bit_cast<std::uint64_t>(numbers_[kept.entry])) % hashes.size());
  }
  all_spelled_ = hashes.count() <= spelled_numbers;
  if (all_spelled_ && kept_.size() > 2 * spelled_numbers) unchecked_batches_ = 0;
}

// After a batch that made new entries.
void ColumnBuilder::judge_table(std::span<const Code> entries, Code entries_before) {
  Code recurrences = 0;
  for (const Code entry : entries)
    recurrences += (entry >= common_entries) & (entry < entries_before);
  allowance_ += 4 * recurrences;
  const std::size_t new_entries = numbers_.size() - entries_before;
  const bool is_futile = recurrences == 0 || remembered_numbers_ == most_remembered_numbers;
  const bool is_weak = !all_spelled_ && recurrences < new_entries;
  const bool seem_distinct = all_spelled_ ? new_entries == entries.size() && !first_word_ &&
                                                kept_.size() <= spelled_numbers
                                          : 4 * new_entries > entries.size();
  if (takes_plain_numbers_ && seem_distinct && (is_futile || is_weak)) {
    unchecked_batches_ = is_futile ? batches_after_no_help : batches_after_little_help;
    numbers_.reserve(std::visit([](const auto& rows) { return rows.capacity(); }, rows_));
  }
}

}  // namespace leanset::io
