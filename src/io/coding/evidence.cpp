#include "io/coding/evidence.hpp"

#include <fmt/format.h>
#include <xxhash.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "base/option_name.hpp"
#include "base/random.hpp"
#include "base/sort.hpp"
#include "io/coding/sort_distinct.hpp"
#include "io/planning/roles.hpp"
#include "io/text/times.hpp"

namespace leanset::io {
namespace {

constexpr std::string_view ungroup =
    "save the file without grouping, or give the column to " OPTION("nominal") " or " OPTION(
        "drop");

// Ranks compare hashes, each its own part of them, since the words may be too many for one rank.
std::int64_t count_distinct_words(const Communicator& comm, const ColumnBuilder& column) {
  std::vector<std::vector<std::uint64_t>> outgoing(comm.size());
  for (const auto& [entry, is_word, text] : column.spellings()) {
    const std::uint64_t hash = XXH3_64bits(text.data(), text.size());
    if (is_word) outgoing[scale_bits(hash, comm.size())].push_back(hash);
  }
  std::vector<std::uint64_t> mine;
  for (const auto& part : comm.all_to_all(outgoing))
    mine.insert(mine.end(), part.begin(), part.end());
  sort_keys(mine);
  return comm.sum(std::unique(mine.begin(), mine.end()) - mine.begin());
}

}  // namespace

void refuse_earliest(const Communicator& comm, const std::optional<Sighting>& sighting,
                     const ColumnBuilder& column, std::string_view cause) {
  using Position = std::array<std::int64_t, 2>;
  constexpr Position none = {std::numeric_limits<std::int64_t>::max()};
  const Position mine =
      sighting ? Position{static_cast<std::int64_t>(sighting->input_number), sighting->line} : none;
  const Position earliest = std::ranges::min(comm.all_gather_one(mine));
  if (sighting && mine == earliest) {
    refuse_line(
        sighting->input, sighting->line,
        fmt::format("column {} holds {}, {}", shown(column.name()), shown(sighting->text), cause));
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
      fmt::format("whose mark may start a fraction or group thousands; {}", ungroup);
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
        fmt::format("and its numbers seem to have their thousands grouped; {}", ungroup));
  }
  if (cells[numbers] >= cells[words]) {
    refuse_earliest(comm, column.first_word(), column,
                    "but is otherwise mostly numbers; give the word to " OPTION(
                        "missing") ", or the column to " OPTION("nominal") " or " OPTION("drop"));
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

std::string reason_in_words(const Communicator& comm, const ColumnBuilder& column) {
  enum Count { cells, addresses, times, sentences, counts };
  std::array<std::int64_t, counts> found{};
  const std::vector<std::int64_t> rows = column.count_entries();
  for (const auto& [entry, is_word, text] : column.spellings()) {
    // A dash is the usual stand-in for an address or a text that a row does not have.
    if (!is_word || text == "-") continue;
    found[cells] += rows[entry];
    if (is_address(text)) {
      found[addresses] += rows[entry];
    } else if (parse_moment(text)) {
      found[times] += rows[entry];
    } else if (std::ranges::count(text, ' ') >= 3) {
      found[sentences] += rows[entry];
    }
  }
  comm.sum_each(found);
  const auto nearly_all = [&](std::int64_t count) { return 10 * count > 9 * found[cells]; };
  if (nearly_all(found[addresses])) return std::string(reason::address);
  if (nearly_all(found[times])) return std::string(reason::timestamp);

  const std::int64_t distinct = count_distinct_words(comm, column);
  if (distinct < fewest_to_judge) return "";
  if (2 * found[sentences] > found[cells] && 10 * distinct > found[cells]) return "free text";
  return nearly_all(distinct) ? "an id or free text: nearly every row has its own value" : "";
}

}  // namespace leanset::io
