#include "io/coding/kinds.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <string>

#include "io/coding/sort_distinct.hpp"

namespace leanset::io {

std::vector<bool> find_numeric(const Communicator& comm, std::span<const ColumnBuilder> columns,
                               ColumnFaults& faults, StrayWords words) {
  enum Fact {
    word,
    doubtful_comma,
    doubtful_point,
    decimal_comma,
    decimal_point,
    point_among_semicolons,
    no_semicolons,
    facts
  };
  std::vector<std::int64_t> seen;
  for (const ColumnBuilder& column : columns) {
    const Notation& notation = column.notation();
    seen.insert(seen.end(),
                {column.kind() == Kind::nominal || column.first_word(),
                 column.first_doubtful(DoubtfulMark::comma).has_value(),
                 column.first_doubtful(DoubtfulMark::point).has_value(), notation.decimal_comma,
                 notation.decimal_point, notation.point_among_semicolons,
                 notation.doubtful_without_semicolons});
  }
  comm.sum_each(seen);
  const auto has = [&](std::size_t index, int fact) { return seen[index * facts + fact] > 0; };

  std::vector<bool> numeric(columns.size());
  std::array<bool, facts> anywhere{};
  for (std::size_t index = 0; index < columns.size(); ++index) {
    numeric[index] = columns[index].kind() == Kind::numeric || !has(index, word);
    for (int fact = 0; fact < facts && numeric[index]; ++fact) anywhere[fact] |= has(index, fact);
  }
  const Notation notation{anywhere[decimal_comma], anywhere[decimal_point],
                          anywhere[point_among_semicolons], anywhere[no_semicolons]};
  for (std::size_t index = 0; index < columns.size(); ++index) {
    if (!numeric[index]) continue;
    const ColumnBuilder& column = columns[index];
    if (has(index, word) && words == StrayWords::faults)
      faults.add_words(column, "is numeric, but holds {}");
    for (const DoubtfulMark mark : {DoubtfulMark::comma, DoubtfulMark::point}) {
      const Fact fact = mark == DoubtfulMark::comma ? doubtful_comma : doubtful_point;
      if (!has(index, fact) || !notation.may_group(mark)) continue;
      faults.add(column, column.first_doubtful(mark),
                 "holds {}, whose mark may start a fraction or group thousands (save it without "
                 "grouping)");
    }
  }
  return numeric;
}

bool find_stray_words(const Communicator& comm, const ColumnBuilder& column, ColumnFaults& faults) {
  enum Cells { numbers, words, grouped, formatted, kinds };
  std::array<std::int64_t, kinds> cells{};
  const std::vector<std::int64_t> counts = column.count_entries();
  for (std::size_t entry = 1; entry < counts.size(); ++entry) {
    cells[std::isnan(column.numbers()[entry]) ? words : numbers] += counts[entry];
  }
  for (const auto& [entry, is_word, text] : column.spellings()) {
    if (is_word && is_grouped_number(text)) cells[grouped] += counts[entry];
    if (is_word && is_formatted_number(text)) cells[formatted] += counts[entry];
  }
  comm.sum_each(cells);
  if (2 * cells[grouped] > cells[words]) {
    faults.add(column, column.first_word(),
               "holds {}, and seems to have its thousands grouped (save it without grouping)");
    return true;
  }
  if (2 * cells[formatted] > cells[words]) {
    faults.add(column, column.first_word(),
               "holds {}, and seems to have formatted numbers (save them as plain ones)");
    return true;
  }
  if (cells[numbers] < cells[words] || has_only_zeros(comm, column)) return false;
  faults.add_words(column, "holds {}, but is otherwise mostly numbers");
  return true;
}

bool has_only_zeros(const Communicator& comm, const ColumnBuilder& column) {
  // The NaN of a word or a missing cell is not above 0.
  const auto is_other = [](double number) { return std::abs(number) > 0; };
  return comm.sum(std::ranges::any_of(column.numbers(), is_other)) == 0;
}

bool can_be_nominal(const Communicator& comm, const ColumnBuilder& column) {
  if (comm.sum(!column.all_spelled()) > 0) return false;
  std::vector<std::string> numbers;
  for (const auto& [entry, is_word, text] : column.spellings()) {
    if (!is_word) numbers.emplace_back(text);
  }
  return distinct_over_ranks(comm, numbers).size() <= ColumnBuilder::spelled_numbers;
}

}  // namespace leanset::io
