#include "io/coding/kinds.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "base/option_name.hpp"
#include "io/coding/sort_distinct.hpp"
#include "leanset/error.hpp"

namespace leanset::io {
namespace {

std::string how_to_ungroup() {
  return fmt::format("save the file without grouping, or give the column to {} or {}",
                     option_name("nominal"), option_name("drop"));
}

}  // namespace

void refuse_earliest(const Communicator& comm, const std::optional<LocatedCell>& cell,
                     const ColumnBuilder& column, std::string_view cause) {
  using Position = std::array<std::int64_t, 2>;
  constexpr Position none = {std::numeric_limits<std::int64_t>::max()};
  const Position mine =
      cell ? Position{static_cast<std::int64_t>(cell->input_number), cell->line} : none;
  const Position earliest = std::ranges::min(comm.all_gather_one(mine));
  if (cell && mine == earliest) {
    throw Error(fmt::format("{}: column {} holds {}, {}", cell->place, shown(column.name()),
                            shown(cell->text), cause));
  }
  comm.barrier();
}

std::vector<bool> find_numeric(const Communicator& comm, std::span<const ColumnBuilder> columns) {
  enum Fact {
    word,
    comma,
    point,
    doubtful_comma,
    doubtful_point,
    no_semicolons,
    sure_point,
    facts
  };
  std::vector<std::int64_t> seen;
  for (const ColumnBuilder& column : columns) {
    const Notation& notation = column.notation();
    seen.insert(seen.end(),
                {column.kind() == Kind::nominal || column.first_word(), notation.decimal_comma,
                 notation.point_among_semicolons, notation.doubtful_comma.has_value(),
                 notation.doubtful_point.has_value(), notation.doubtful_without_semicolons,
                 notation.decimal_point});
  }
  comm.sum_each(seen);

  std::vector<bool> numeric(columns.size());
  std::array<bool, facts> anywhere{};
  for (std::size_t index = 0; index < columns.size(); ++index) {
    numeric[index] = seen[index * facts + word] == 0;
    for (int fact = 0; fact < facts && numeric[index]; ++fact) {
      anywhere[fact] |= seen[index * facts + fact] > 0;
    }
  }
  // Semicolons alone suggest a decimal comma, as they are the separator where that is the custom.
  const bool comma_is_decimal = anywhere[comma] || !(anywhere[point] || anywhere[no_semicolons]);
  const bool point_may_group = anywhere[comma] || (anywhere[point] && !anywhere[sure_point]);
  const std::string cause =
      fmt::format("whose mark may start a fraction or group thousands; {}", how_to_ungroup());
  for (std::size_t index = 0; index < columns.size(); ++index) {
    const Notation& notation = columns[index].notation();
    if (numeric[index] && seen[index * facts + doubtful_comma] > 0 && !comma_is_decimal) {
      refuse_earliest(comm, notation.doubtful_comma, columns[index], cause);
    }
    if (numeric[index] && seen[index * facts + doubtful_point] > 0 && point_may_group) {
      refuse_earliest(comm, notation.doubtful_point, columns[index], cause);
    }
  }
  return numeric;
}

void refuse_stray_words(const Communicator& comm, const ColumnBuilder& column) {
  enum Cells { numbers, words, grouped, kinds };
  std::array<std::int64_t, kinds> cells{};
  const std::vector<std::int64_t> counts = column.count_entries();
  for (std::size_t entry = 1; entry < counts.size(); ++entry) {
    cells[std::isnan(column.numbers()[entry]) ? words : numbers] += counts[entry];
  }
  for (const auto& [entry, is_word, text] : column.spellings()) {
    if (is_word && is_grouped_number(text)) cells[grouped] += counts[entry];
  }
  comm.sum_each(cells);
  if (2 * cells[grouped] > cells[words]) {
    refuse_earliest(
        comm, column.first_word(), column,
        fmt::format("and its numbers seem to have their thousands grouped; {}", how_to_ungroup()));
  }
  if (cells[numbers] >= cells[words]) {
    refuse_earliest(
        comm, column.first_word(), column,
        fmt::format(
            "but is otherwise mostly numbers; give the word to {}, or the column to {} or {}",
            option_name("missing"), option_name("nominal"), option_name("drop")));
  }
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
