#include "io/coding/column_builder.hpp"

#include <fast_float/fast_float.h>
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <bitset>
#include <cmath>
#include <limits>
#include <numeric>

#include "io/text/decimals.hpp"
#include "leanset/base/random.hpp"

namespace leanset::io {
namespace {

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
constexpr std::size_t most_remembered_numbers = 0xffff;
// A few common values, such as 0, say nothing about whether the others recur.
constexpr Code common_entries = 64;
// How many batches skip the table before it is tried again.
constexpr int batches_after_no_help = 63;
constexpr int batches_after_little_help = 7;

}  // namespace

ColumnBuilder::ColumnBuilder(std::string name, Kind kind)
    : name_(std::move(name)),
      kind_(kind),
      numbers_{not_a_number},
      all_spelled_(kind != Kind::numeric) {}

void ColumnBuilder::begin_input(const Header& header, std::size_t column,
                                std::size_t expected_rows) {
  const Field& field = header.fields[column];
  if (header.dialect != remembered_dialect_ || !field.declared.empty()) {
    tokens_ = {};
    allowance_ = spelled_numbers;
    remembered_numbers_ = 0;
  }
  header_ = &header;
  unchecked_batches_ = 0;
  takes_plain_numbers_ = kind_ != Kind::nominal &&
                         std::ranges::none_of(header.dialect.missing, [](const std::string& word) {
                           return parse_number(word).has_value();
                         });
  remembered_dialect_ = header.dialect;
  declared_.insert(declared_.end(), field.declared.begin(), field.declared.end());
  if (input_number_++ == 0) std::visit([&](auto& rows) { rows.reserve(expected_rows); }, rows_);
}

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
    std::ranges::fill(scratch.numbers, not_a_number);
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
    const char* const end = token.data() + token.size();
    const bool is_plain = token.size() >= shortest &&
                          !(awaits_point && token.find('.') != std::string_view::npos) &&
                          fast_float::from_chars(token.data(), end, number).ptr == end;
    if (is_plain && std::isfinite(number)) continue;
    number = not_a_number;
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

Code ColumnBuilder::look_up(const Batch& batch, std::size_t row, std::size_t column) {
  const std::optional<Code> known = tokens_.find(batch.token(row, column));
  return known ? *known : interpret(batch, row, column);
}

Code ColumnBuilder::interpret(const Batch& batch, std::size_t row, std::size_t column) {
  const std::string_view token = batch.token(row, column);
  const Dialect& dialect = header_->dialect;
  const Field& field = header_->fields[column];
  const std::int64_t line = batch.lines[row];
  const std::string_view text = token_text(token, dialect, unquoted_);
  const auto missing = [&] {
    tokens_.insert(token, missing_code);
    return missing_code;
  };
  if (is_missing(token, text, dialect) || (field.hexadecimal && text == "-")) return missing();
  if (!field.declared.empty() && !std::ranges::binary_search(field.declared, text)) {
    refuse_line(header_->input, line,
                fmt::format("{} is not among the values that the header lists for {}", shown(text),
                            shown(name_)));
  }
  if (kind_ == Kind::nominal) {
    const double number = dialect.format == Format::arff ? 0 : parse_number(text).value_or(0);
    // A word such as 12e4567 is too large for a number, but it is not the word "inf".
    const bool undefined = !std::isfinite(number) && std::ranges::none_of(text, is_digit);
    return undefined ? missing() : add_word(token, text);
  }
  if (const std::optional<double> number = read_number(text, field, line)) {
    if (std::isnan(*number)) return missing();
    if (!first_number_ && std::isfinite(*number)) first_number_ = sighting(line, text);
    return add_number(*number, token, text);
  }
  if (kind_ == Kind::numeric) {
    refuse_line(header_->input, line,
                fmt::format("column {} is numeric, but holds {}; if that means a missing cell, "
                            "give it to --missing",
                            shown(name_), shown(text)));
  }
  if (!first_word_) first_word_ = sighting(line, text);
  return add_word(token, text);
}

std::optional<double> ColumnBuilder::read_number(std::string_view text, const Field& field,
                                                 std::int64_t line) {
  const Dialect& dialect = header_->dialect;
  const bool is_csv = dialect.format == Format::csv;
  if (const std::optional<double> number = parse_number(text)) {
    if (is_csv && dialect.separator != ',' && text.find('.') != std::string_view::npos) {
      notation_.point_among_semicolons |= dialect.separator == ';';
      if (!may_group_thousands(text)) {
        notation_.decimal_point = true;
      } else if (!notation_.doubtful_point) {
        notation_.doubtful_point = sighting(line, text);
      }
    }
    return number;
  }
  if (field.hexadecimal) return parse_hexadecimal(text);
  const std::optional<double> number = is_csv ? parse_number(text, ',') : std::nullopt;
  if (number && !may_group_thousands(text)) {
    notation_.decimal_comma = true;
  } else if (number) {
    if (!notation_.doubtful_comma) notation_.doubtful_comma = sighting(line, text);
    notation_.doubtful_without_semicolons |= dialect.separator != ';';
  }
  return number;
}

Sighting ColumnBuilder::sighting(std::int64_t line, std::string_view text) const {
  return {input_number_, header_->input, line, std::string(text)};
}

Code ColumnBuilder::add_entry(double number) {
  numbers_.push_back(number);
  return numbers_.size() - 1;
}

Code ColumnBuilder::add_number(double number, std::string_view token, std::string_view text) {
  const Code entry = add_entry(number);
  const bool finite = std::isfinite(number);
  has_infinity_ |= !finite;
  if (finite && remembered_numbers_ >= std::min(allowance_, most_remembered_numbers)) {
    all_spelled_ = false;
    return entry;
  }
  tokens_.insert(token, entry);
  if (!finite) return entry;
  all_spelled_ &= ++remembered_numbers_ <= spelled_numbers;
  if (all_spelled_) keep_spelling(entry, false, text);
  return entry;
}

Code ColumnBuilder::add_word(std::string_view token, std::string_view text) {
  const Code entry = add_entry(not_a_number);
  tokens_.insert(token, entry);
  keep_spelling(entry, true, text);
  return entry;
}

void ColumnBuilder::keep_spelling(Code entry, bool is_word, std::string_view text) {
  kept_.push_back({entry, is_word, kept_text_.append(text).size()});
}

void ColumnBuilder::append(std::span<const Code> entries) {
  with_code_type(numbers_.size(), [&]<class T>(T) {
    if (!std::holds_alternative<std::vector<T>>(rows_)) {
      std::vector<T> wider;
      std::visit(
          [&](const auto& rows) {
            wider.reserve(rows.capacity());
            wider.assign(rows.begin(), rows.end());
          },
          rows_);
      rows_ = std::move(wider);
    }
    std::vector<T>& rows = std::get<std::vector<T>>(rows_);
    rows.insert(rows.end(), entries.begin(), entries.end());
  });
}

std::vector<ColumnBuilder::Spelling> ColumnBuilder::spellings() const {
  std::vector<Spelling> all;
  all.reserve(kept_.size());
  std::size_t begin = 0;
  for (const Kept& kept : kept_) {
    all.push_back({kept.entry, kept.is_word, {kept_text_.data() + begin, kept.end - begin}});
    begin = kept.end;
  }
  return all;
}

std::vector<std::int64_t> ColumnBuilder::count_entries() const {
  std::vector<std::int64_t> counts(numbers_.size());
  std::visit(
      [&](const auto& rows) {
        for (const auto entry : rows) ++counts[entry];
      },
      rows_);
  return counts;
}

std::int64_t ColumnBuilder::infinite_cells() const {
  if (!has_infinity_) return 0;
  const auto is_infinite = [&](Code entry) { return std::isinf(numbers_[entry]); };
  return std::visit([&](const auto& rows) { return std::ranges::count_if(rows, is_infinite); },
                    rows_);
}

Codes ColumnBuilder::take_codes(const Codes& code_of_entry, std::size_t dictionary_size) {
  const auto recode_rows = [&]<class Entry>(std::vector<Entry> rows) {
    return code_of_entry.visit([&](auto codes) {
      const bool same_width =
          with_code_type(dictionary_size, [](auto code) { return sizeof code == sizeof(Entry); });
      if (!same_width) {
        return Codes::make(dictionary_size, rows.size(),
                           [&](std::size_t row) { return codes[rows[row]]; });
      }
      // In place, since fresh memory costs more than the pass itself.
      for (Entry& entry : rows) entry = static_cast<Entry>(codes[entry]);
      return Codes(Array<Entry>(std::move(rows)));
    });
  };
  Codes codes = std::visit(recode_rows, std::move(rows_));
  *this = ColumnBuilder(std::move(name_), kind_);
  return codes;
}

}  // namespace leanset::io
