#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "io/batch.hpp"
#include "io/coding/notation.hpp"
#include "io/coding/token_table.hpp"
#include "io/header.hpp"
#include "leanset/table.hpp"

namespace leanset::io {

/// A cell that a message may have to point to.
struct LocatedCell {
  std::size_t input_number = 0;
  std::int64_t line = 0;
  /// As Header::place gives it.
  std::string place;
  std::string text;
};

/// Collects one rank's cells of a column. Each row refers to an *entry*: a number, a word, or entry
/// 0 for a missing cell. Entries are in no order and may repeat. Whether the column is numeric is
/// left open, since that depends on the other ranks' cells too.
class ColumnBuilder {
 public:
  /// The spellings of a column's numbers are kept for sure if it has no more than this many.
  static constexpr std::size_t spelled_numbers = 256;

  struct Spelling {
    Code entry;
    bool is_word;
    std::string_view text;
  };

  /// Working space, which the builders of a table share.
  struct Scratch {
    /// For each row of a batch.
    std::vector<Code> entries;
    /// The rows that one probe of the table did not settle, and their numbers if those are plain.
    std::vector<std::uint32_t> unknown_rows;
    std::vector<double> numbers;
  };

  /// `kind` is numeric, categorical or unknown.
  ColumnBuilder(std::string name, Kind kind);

  /// Adds what other cells of the table have shown of the decimal mark.
  void add_notation(const Notation& other) {
    notation_.decimal_comma |= other.decimal_comma;
    notation_.decimal_point |= other.decimal_point;
  }

  /// `header` must outlive the input's batches. `column` is the one that they will be asked for.
  void begin_input(const Header& header, std::size_t column, std::size_t expected_rows);
  /// Gives `scratch` the entries of the batch's rows, for `append`.
  void look_up(const ColumnBatch& batch, std::size_t column, Scratch& scratch);
  /// The entry of one cell, which may be in another column.
  Code look_up(const ColumnBatch& batch, std::size_t row, std::size_t column);
  /// The entry of a token that is in no batch.
  Code look_up_copy(std::string_view token, std::size_t column, std::int64_t line);
  template <class Cells>
  void look_up_codes(const ColumnBatch& batch, std::size_t column, const Cells& cells,
                     std::span<Code> entries);
  /// An entry for a word that is in no cell, and that `spell_word` gives later.
  Code reserve_word() { return add_entry(NAN); }
  void spell_word(Code entry, std::string_view word) { keep_spelling(entry, true, word); }
  void append(std::span<const Code> entries);
  /// Makes the numbers of this magnitude or more infinite. Returns how many cells had one.
  std::int64_t make_infinite_from(double limit);

  const std::string& name() const { return name_; }
  Kind kind() const { return kind_; }
  const Notation& notation() const { return notation_; }
  const std::optional<LocatedCell>& first_word() const { return first_word_; }
  const std::optional<LocatedCell>& first_number() const { return first_number_; }
  const std::optional<LocatedCell>& first_doubtful(DoubtfulMark mark) const {
    return mark == DoubtfulMark::comma ? first_doubtful_comma_ : first_doubtful_point_;
  }
  /// The values that the inputs list for it.
  const std::vector<std::string>& declared() const { return declared_; }

  /// For each entry. A word's is NaN.
  std::span<const double> numbers() const { return numbers_; }
  /// All words, and the finite numbers whose text was kept.
  std::vector<Spelling> spellings() const;
  bool all_spelled() const { return all_spelled_; }
  /// How many rows have each entry.
  std::vector<std::int64_t> count_entries() const;
  std::int64_t infinite_cells() const;
  /// The row and the number of each.
  std::vector<std::pair<Row, double>> list_infinite_cells() const;
  /// The cells that hold a word though the column must be numeric.
  std::int64_t stray_words() const;

  /// The rows as `code_of_entry` gives them. It leaves the builder without rows or entries.
  Codes take_codes(const Codes& code_of_entry, std::size_t dictionary_size);

 private:
  static constexpr std::size_t most_remembered_numbers = 0xffff;
  /// Hits on the first entries do not count as recurrences: a few common values, such as 0, say
  /// nothing about whether the others recur.
  static constexpr Code common_entries = 64;
  /// How many batches skip the table before it is tried again.
  static constexpr int batches_after_no_help = 63;
  static constexpr int batches_after_little_help = 7;

  struct Kept {
    Code entry;
    bool is_word;
    std::size_t end;
  };

  /// A batch's column of text.
  struct Tokens {
    const ColumnBatch& batch;
    TextCells cells;
    std::size_t column;
    std::string_view operator[](std::size_t row) const { return cells[batch.indices[row]]; }
  };

  // In text_cells.cpp.
  void look_up_text(const Tokens& tokens, Scratch& scratch);
  void probe_table(const Tokens& tokens, Scratch& scratch) const;
  void parse_plain(const Tokens& tokens, Scratch& scratch) const;
  void add_unchecked(const Tokens& tokens, Scratch& scratch);
  void add_checked(const Tokens& tokens, Scratch& scratch);
  void review_spellings();
  void review_table(std::span<const Code> entries, Code entries_before);

  // In typed_cells.cpp.
  template <class Number>
  void look_up_numbers(NumberCells<Number> cells, const ColumnBatch& batch, std::size_t column,
                       Scratch& scratch);
  template <class Number>
  Code look_up_number(Number number, std::size_t column, std::int64_t line);

  /// The token must be followed by padding.
  Code look_up_token(std::string_view token, std::size_t column, std::int64_t line);
  Code interpret(std::string_view token, std::size_t column, std::int64_t line);
  Code add_entry(double number);
  Code add_number(double number, std::string_view token, std::string_view text);
  Code add_word(std::string_view token, std::string_view text);
  void keep_spelling(Code entry, bool is_word, std::string_view text);
  std::optional<double> read_number(std::string_view text, std::int64_t line);
  LocatedCell locate(std::int64_t line, std::string_view text) const;

  std::string name_;
  Kind kind_;
  const Header* header_ = nullptr;
  std::size_t input_number_ = 0;
  Dialect remembered_dialect_;
  std::vector<std::string> declared_;

  TokenTable tokens_;
  /// The most numbers to keep in `tokens_`. It grows as they recur, so a column of distinct numbers
  /// never builds a large hash table.
  std::size_t allowance_ = spelled_numbers;
  std::size_t remembered_numbers_ = 0;
  /// How many more batches to parse without asking the table, since it has not been helping.
  int unchecked_batches_ = 0;
  /// Whether the last probes of the table found any token. If not, unchecked batches make none.
  bool has_common_tokens_ = true;
  /// A plain decimal is just its number: not a name, nor a word for a missing cell.
  bool takes_plain_numbers_ = false;
  /// The numbers that stand for a missing cell.
  std::vector<double> missing_numbers_;
  /// The entries of cells that came as numbers, by their bytes.
  TokenTable typed_numbers_;
  std::size_t typed_number_count_ = 0;
  std::size_t typed_recurrences_ = 0;
  /// For the dictionary that the last categories had: the entry of a missing cell, and then of each
  /// value that has been met.
  std::vector<Code> category_entries_;
  std::optional<std::size_t> category_version_;

  std::vector<double> numbers_;
  std::vector<Kept> kept_;
  std::string kept_text_;
  bool all_spelled_;
  bool has_infinity_ = false;
  std::optional<LocatedCell> first_word_;
  std::optional<LocatedCell> first_number_;
  std::optional<LocatedCell> first_doubtful_comma_;
  std::optional<LocatedCell> first_doubtful_point_;
  Notation notation_;
  std::string unquoted_;
  std::string padded_;

  std::variant<std::vector<std::uint8_t>, std::vector<std::uint16_t>, std::vector<Code>> rows_;
};

}  // namespace leanset::io
