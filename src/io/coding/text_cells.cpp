// How a ColumnBuilder gets through a batch of text quickly. Traffic repeats itself, so most tokens
// are found in a hash table with one probe and no branch, and are never parsed. Of the rest, plain
// decimals are parsed together, longer numbers go to fast_float, and the rest to `interpret`.
//
// A column of rates or durations hardly repeats, and a table of its tokens would only miss the
// cache. Such a column is *unchecked* for some batches: each number gets an entry of its own, and
// the sort that makes the dictionary merges any repeats. No result depends on that choice.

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

void ColumnBuilder::look_up_text(const Tokens& tokens, Scratch& scratch) {
  if (unchecked_batches_ > 0 && !has_common_tokens_) {
    scratch.unknown_rows.resize(tokens.batch.rows());
    std::iota(scratch.unknown_rows.begin(), scratch.unknown_rows.end(), 0);
  } else {
    probe_table(tokens, scratch);
    has_common_tokens_ = scratch.unknown_rows.size() < tokens.batch.rows();
  }
  if (scratch.unknown_rows.empty()) return;
  parse_plain(tokens, scratch);
  if (unchecked_batches_ == 0) {
    add_checked(tokens, scratch);
  } else {
    --unchecked_batches_;
    add_unchecked(tokens, scratch);
  }
}

// Settles the short tokens that are in their first slot of the table: most cells of most files.
void ColumnBuilder::probe_table(const Tokens& tokens, Scratch& scratch) const {
  scratch.unknown_rows.resize(tokens.batch.rows());
  Code* const entries = scratch.entries.data();
  std::uint32_t* unknown = scratch.unknown_rows.data();
  const char* const text = tokens.cells.text;
  const std::uint32_t* const starts = tokens.cells.starts;
  const TokenTable::View table = tokens_.view();
  for (std::uint32_t row = 0; const std::uint32_t index : tokens.batch.indices) {
    const std::uint32_t* const token = starts + index;
    const std::size_t length = token[1] - token[0] - 1;
    const std::uint64_t key = TokenTable::short_key(text + token[0], length);
    const TokenTable::Slot& slot = table.home(key);
    entries[row] = slot.entry;
    *unknown = row++;
    unknown += slot.key != key;
  }
  scratch.unknown_rows.resize(unknown - scratch.unknown_rows.data());
}

// Gives NaN to a token that needs `interpret`. That must see a column's first number, and among
// other separators than commas also the first point and any number that may group its thousands.
void ColumnBuilder::parse_plain(const Tokens& tokens, Scratch& scratch) const {
  const std::span<const std::uint32_t> rows = scratch.unknown_rows;
  scratch.numbers.resize(rows.size());
  if (!takes_plain_numbers_ || (kind_ == Kind::unknown && !first_number_)) {
    std::ranges::fill(scratch.numbers, NAN);
    return;
  }
  const bool has_commas = header_->dialect.separator == ',';
  const std::size_t shortest = has_commas ? 4 : sizeof "-123.456";
  const bool awaits_point =
      !has_commas && header_->dialect.format == Format::csv && !notation_.decimal_point;
  const bool are_all_decimals = parse_decimals(tokens.cells, tokens.batch.indices.data(), rows,
                                               shortest, scratch.numbers.data());
  if (are_all_decimals && !awaits_point) return;
  for (std::size_t at = 0; at < rows.size(); ++at) {
    double& number = scratch.numbers[at];
    if (!std::isnan(number) && !awaits_point) [[likely]]
      continue;
    const std::string_view token = tokens[rows[at]];
    const char* const begin = token.data();
    const char* const end = begin + token.size();
    const bool is_evidence = awaits_point && token.find('.') != std::string_view::npos;
    const bool is_plain = token.size() >= shortest && !is_evidence &&
                          fast_float::from_chars(begin, end, number).ptr == end;
    if (!is_plain || !std::isfinite(number)) number = NAN;
  }
}

// For numbers that do not recur: each gets an entry, and the table is not asked.
void ColumnBuilder::add_unchecked(const Tokens& tokens, Scratch& scratch) {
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
      keep_spelling(scratch.entries[row], false, tokens[row]);
    }
    for (; at < rows.size() && std::isnan(numbers[at]); ++at) {
      const std::uint32_t row = rows[at];
      scratch.entries[row] = look_up_token(tokens[row], tokens.column, tokens.batch.lines[row]);
    }
  }
  if (all_spelled_ && kept_.size() > spelled_numbers) review_spellings();
}

void ColumnBuilder::add_checked(const Tokens& tokens, Scratch& scratch) {
  const Code entries_before = numbers_.size();
  for (std::size_t at = 0; const std::uint32_t row : scratch.unknown_rows) {
    const std::string_view token = tokens[row];
    const double number = scratch.numbers[at++];
    const std::optional<Code> known = tokens_.find(token);
    scratch.entries[row] = known ? *known
                           : std::isnan(number)
                               ? interpret(token, tokens.column, tokens.batch.lines[row])
                               : add_number(number, token, token);
  }
  if (numbers_.size() > entries_before) review_table(scratch.entries, entries_before);
}

// Numbers that skip the table may repeat, so their spellings are kept until enough are seen to
// differ. If that takes long, the table is worth asking after all.
void ColumnBuilder::review_spellings() {
  std::bitset<32 * spelled_numbers> hashes;
  for (const Kept& kept : kept_) {
    if (kept.is_word) continue;
    hashes.set(scramble(std::bit_cast<std::uint64_t>(numbers_[kept.entry])) % hashes.size());
  }
  all_spelled_ = hashes.count() <= spelled_numbers;
  if (all_spelled_ && kept_.size() > 2 * spelled_numbers) unchecked_batches_ = 0;
}

// After a batch that made new entries.
void ColumnBuilder::review_table(std::span<const Code> entries, Code entries_before) {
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
