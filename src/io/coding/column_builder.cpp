#include "io/coding/column_builder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "roles/label_column.hpp"

namespace leanset::io {
namespace {

bool is_marked_category(std::string_view text, const Dialect& dialect) {
  return text.starts_with(roles::exported_category_mark) && dialect.format != Format::arff &&
         std::isfinite(parse_cell_number(text.substr(1)).value_or(NAN));
}

// Zeek and ARFF tell a value that is empty from one that is missing.
bool is_empty_value(std::string_view token, std::string_view text, const Field& field,
                    const Dialect& dialect) {
  if (!text.empty()) return text == dialect.empty_mark;
  return dialect.format == Format::arff && !trim(token).empty() &&
         (field.kind == Kind::text || std::ranges::binary_search(field.declared, empty_value));
}

}  // namespace

ColumnBuilder::ColumnBuilder(std::string name, Kind kind)
    : name_(std::move(name)), kind_(kind), numbers_{NAN}, all_spelled_(kind != Kind::numeric) {}

void ColumnBuilder::begin_input(const Header& header, std::size_t column,
                                std::size_t expected_rows) {
  const Field& field = header.fields[column];
  if (header.dialect != remembered_dialect_ || !field.declared.empty()) {
    tokens_ = {};
    allowance_ = spelled_numbers;
    remembered_numbers_ = 0;
  }
  header_ = &header;
  typed_numbers_ = {};
  typed_number_count_ = typed_recurrences_ = 0;
  category_version_.reset();
  unchecked_batches_ = 0;
  missing_numbers_.clear();
  bool has_missing_number = false;
  for (const std::string& word : header.dialect.missing) {
    const std::optional<double> number = parse_number(word);
    has_missing_number |= number.has_value();
    if (number && std::isfinite(*number)) missing_numbers_.push_back(*number);
  }
  takes_plain_numbers_ = kind_ != Kind::nominal && !has_missing_number;
  remembered_dialect_ = header.dialect;
  declared_.insert(declared_.end(), field.declared.begin(), field.declared.end());
  if (input_number_++ == 0) std::visit([&](auto& rows) { rows.reserve(expected_rows); }, rows_);
}

Code ColumnBuilder::look_up_token(std::string_view token, std::size_t column, std::int64_t line) {
  const std::optional<Code> known = tokens_.find(token);
  return known ? *known : interpret(token, column, line);
}

// The one definition of what a cell means. The fast paths skip it only where they would get the
// same answer.
Code ColumnBuilder::interpret(std::string_view token, std::size_t column, std::int64_t line) {
  const Dialect& dialect = header_->dialect;
  const Field& field = header_->fields[column];
  std::string_view text = token_text(token, dialect, unquoted_);
  const auto missing = [&] {
    tokens_.insert(token, missing_code);
    return missing_code;
  };
  if (is_empty_value(token, text, field, dialect)) {
    if (kind_ == Kind::numeric) return missing();
    text = empty_value;
  }
  if (is_missing(token, text, dialect) || (field.dash_is_missing && text == "-")) return missing();
  if (!field.declared.empty() && !std::ranges::binary_search(field.declared, text)) {
    header_->refuse(line, fmt::format("{} is not among the values that the header lists for {}",
                                      shown(text), shown(name_)));
  }
  if (kind_ != Kind::numeric && is_marked_category(text, dialect)) {
    if (!first_word_) first_word_ = locate(line, text);
    return add_word(token, text.substr(1));
  }
  if (kind_ == Kind::nominal) {
    const double number = dialect.format == Format::arff ? 0 : parse_number(text).value_or(0);
    // A word such as 12e4567 is too large for a number, but it is not the word "inf".
    const bool undefined = !std::isfinite(number) && std::ranges::none_of(text, is_digit);
    return undefined ? missing() : add_word(token, text);
  }
  if (const std::optional<double> number = read_number(text, line)) {
    if (std::isnan(*number)) return missing();
    if (!first_number_ && std::isfinite(*number)) first_number_ = locate(line, text);
    return add_number(*number, token, text);
  }
  if (!first_word_) first_word_ = locate(line, text);
  return add_word(token, text);
}

std::optional<double> ColumnBuilder::read_number(std::string_view text, std::int64_t line) {
  const std::optional<CellNumber> number = notation_.read(text, header_->dialect);
  if (!number) return std::nullopt;
  if (number->mark != DoubtfulMark::none && !first_doubtful(number->mark)) {
    (number->mark == DoubtfulMark::comma ? first_doubtful_comma_ : first_doubtful_point_) =
        locate(line, text);
  }
  return number->value;
}

LocatedCell ColumnBuilder::locate(std::int64_t line, std::string_view text) const {
  return {input_number_, line, header_->place(line), std::string(text)};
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
  const Code entry = add_entry(NAN);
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

std::vector<std::pair<Row, double>> ColumnBuilder::list_infinite_cells() const {
  std::vector<std::pair<Row, double>> cells;
  if (!has_infinity_) return cells;
  std::visit(
      [&](const auto& rows) {
        for (Row row = 0; row < rows.size(); ++row) {
          if (std::isinf(numbers_[rows[row]])) cells.emplace_back(row, numbers_[rows[row]]);
        }
      },
      rows_);
  return cells;
}

std::int64_t ColumnBuilder::make_infinite_from(double limit) {
  const auto is_past = [limit](double number) { return std::abs(number) >= limit; };
  if (std::ranges::none_of(numbers_, is_past)) return 0;
  const std::int64_t before = infinite_cells();
  std::ranges::replace_if(numbers_, is_past, HUGE_VAL);
  has_infinity_ = true;
  return infinite_cells() - before;
}

std::int64_t ColumnBuilder::stray_words() const {
  if (kind_ != Kind::numeric || !first_word_) return 0;
  const std::vector<std::int64_t> counts = count_entries();
  std::int64_t cells = 0;
  for (const Kept& kept : kept_) cells += kept.is_word ? counts[kept.entry] : 0;
  return cells;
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
