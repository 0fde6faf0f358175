#include "io/column_builder.hpp"

#include <fast_float/fast_float.h>
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <bitset>
#include <cmath>
#include <limits>
#include <numeric>

#include "io/decimals.hpp"
#include "leanset/base/random.hpp"

namespace leanset::io {
namespace {

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
constexpr std::size_t most_remembered_numbers = 0xffff;
// A few common values, such as 0, say nothing about whether the others recur.
constexpr Code common_entries = 64;
constexpr int batches_between_checks = 31;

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
  may_skip_table_ = kind_ != Kind::nominal &&
                    std::ranges::none_of(header.dialect.missing, [](const std::string& word) {
                      return parse_number(word).has_value();
                    });
  remembered_dialect_ = header.dialect;
  declared_.insert(declared_.end(), field.declared.begin(), field.declared.end());
  if (input_number_++ == 0) std::visit([&](auto& rows) { rows.reserve(expected_rows); }, rows_);
}

void ColumnBuilder::add(const Batch& batch, std::size_t column, std::vector<Code>& scratch) {
  scratch.resize(batch.rows());
  if (unchecked_batches_ > 0) {
    --unchecked_batches_;
    parse_each(batch, column, scratch);
  } else {
    const std::size_t entries_before = numbers_.size();
    look_up(batch, column, scratch);
    if (numbers_.size() > entries_before) judge_table(scratch, entries_before);
  }
  append(scratch);
}

// For numbers that do not recur. Short tokens may still do so, or need more care.
void ColumnBuilder::parse_each(const Batch& batch, std::size_t column, std::span<Code> entries) {
  const bool has_commas = header_->dialect.separator == ',';
  const std::size_t shortest = has_commas ? 5 : sizeof "-123.456";
  // Among other separators, the first decimal point is evidence, which only `interpret` takes.
  const bool awaits_point = !has_commas && !notation_.decimal_point;
  const std::size_t first = numbers_.size();
  numbers_.resize(first + entries.size());
  if (parse_decimals(batch, column, shortest, &numbers_[first]) && !awaits_point) {
    std::iota(entries.begin(), entries.end(), static_cast<Code>(first));
    if (all_spelled_) keep_spellings(batch, column, entries);
    return;
  }

  std::size_t next = first;
  for (std::size_t row = 0; row < entries.size(); ++row) {
    const std::string_view token = batch.token(row, column);
    double number = numbers_[first + row];
    if (std::isnan(number) && token.size() >= shortest) {
      const char* const end = token.data() + token.size();
      if (fast_float::from_chars(token.data(), end, number).ptr != end) number = not_a_number;
    }
    const bool is_plain = std::isfinite(number) && !(awaits_point && token.find('.') != token.npos);
    entries[row] = is_plain ? next : missing_code;
    numbers_[next] = number;
    next += is_plain ? 1 : 0;
  }
  numbers_.resize(next);
  if (all_spelled_) keep_spellings(batch, column, entries);
  for (std::size_t row = 0; row < entries.size(); ++row) {
    if (entries[row] == missing_code) entries[row] = look_up(batch, row, column);
  }
}

// Numbers that skip the table may repeat, so their spellings are kept until enough are seen to
// differ. If that takes long, the table is worth asking after all.
void ColumnBuilder::keep_spellings(const Batch& batch, std::size_t column,
                                   std::span<const Code> entries) {
  for (std::size_t row = 0; row < entries.size(); ++row) {
    if (entries[row] == missing_code) continue;
    kept_.push_back({entries[row], false, kept_text_.append(batch.token(row, column)).size()});
  }
  if (kept_.size() <= spelled_numbers) return;
  std::bitset<32 * spelled_numbers> hashes;
  for (const Kept& kept : kept_) {
    if (kept.is_word) continue;
    hashes.set(scramble(std::bit_cast<std::uint64_t>(numbers_[kept.entry])) % hashes.size());
  }
  all_spelled_ = hashes.count() <= spelled_numbers;
  if (all_spelled_ && kept_.size() > 2 * spelled_numbers) unchecked_batches_ = 0;
}

// After a batch that made new entries.
void ColumnBuilder::judge_table(std::span<const Code> entries, std::size_t entries_before) {
  const auto recurred = [&](Code entry) {
    return entry >= common_entries && entry < entries_before;
  };
  const std::size_t recurrences = std::ranges::count_if(entries, recurred);
  allowance_ += 4 * recurrences;
  const std::size_t new_entries = numbers_.size() - entries_before;
  const bool is_futile = recurrences == 0 || remembered_numbers_ == most_remembered_numbers;
  const bool seem_distinct = all_spelled_ ? new_entries == entries.size() && !first_word_ &&
                                                kept_.size() <= spelled_numbers
                                          : 2 * new_entries > entries.size();
  if (may_skip_table_ && is_futile && seem_distinct) {
    unchecked_batches_ = batches_between_checks;
    numbers_.reserve(std::visit([](const auto& rows) { return rows.capacity(); }, rows_));
  }
}

void ColumnBuilder::look_up(const Batch& batch, std::size_t column, std::span<Code> entries) {
  const char* const text = batch.text;
  const std::uint32_t* const starts = batch.starts + column;
  const std::uint32_t* const firsts = batch.firsts.data();
  TokenTable::Glance glance = tokens_.glance();
  for (std::size_t row = 0; row < entries.size(); ++row) {
    const std::uint32_t* const token = starts + firsts[row];
    const std::size_t length = token[1] - token[0] - 1;
    if (length <= TokenTable::short_token) [[likely]] {
      const std::uint64_t key = TokenTable::short_key(text + token[0], length);
      const TokenTable::Slot& slot = glance.home(key);
      if (slot.key == key) [[likely]] {
        entries[row] = slot.entry;
        continue;
      }
    }
    entries[row] = look_up(batch, row, column);
    glance = tokens_.glance();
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
  const std::string_view text = token_text(token, dialect, scratch_);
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
  if (all_spelled_) kept_.push_back({entry, false, kept_text_.append(text).size()});
  return entry;
}

Code ColumnBuilder::add_word(std::string_view token, std::string_view text) {
  const Code entry = add_entry(not_a_number);
  tokens_.insert(token, entry);
  kept_.push_back({entry, true, kept_text_.append(text).size()});
  return entry;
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
