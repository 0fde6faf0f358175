#include "io/settle.hpp"

#include <fmt/format.h>
#include <xxhash.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <map>
#include <unordered_map>

#include "io/roles.hpp"
#include "io/times.hpp"
#include "leanset/base/error.hpp"
#include "leanset/base/random.hpp"

namespace leanset::io {
namespace {

constexpr std::string_view ungroup =
    "save the file without grouping, or give the column to --nominal or --drop";

template <class T>
void sort_distinct(std::vector<T>& values) {
  std::ranges::sort(values);
  values.erase(std::unique(values.begin(), values.end()), values.end());
}

std::vector<std::string> distinct_over_ranks(const Communicator& comm,
                                             std::vector<std::string> texts) {
  sort_distinct(texts);
  if (comm.size() == 1) return texts;
  std::vector<std::string> all;
  for (std::vector<std::string>& part : comm.all_gather(texts)) {
    const auto middle =
        all.insert(all.end(), std::move_iterator(part.begin()), std::move_iterator(part.end()));
    std::inplace_merge(all.begin(), middle, all.end());
    all.erase(std::unique(all.begin(), all.end()), all.end());
  }
  return all;
}

// Of the ranks that have a sighting, the one with the earliest throws.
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
  sort_distinct(mine);
  return comm.sum(std::ssize(mine));
}

// Whether both readings put the days in the same order, so that it matters little which is right.
bool readings_agree(const Communicator& comm, const std::vector<Moment>& moments) {
  std::vector<std::array<double, 2>> days;
  for (const Moment& moment : moments) {
    constexpr double day = 24 * 60 * 60;
    days.push_back({std::floor(moment.day_first.value_or(0) / day),
                    std::floor(moment.month_first.value_or(0) / day)});
  }
  sort_distinct(days);
  for (const auto& part : comm.all_gather(days)) days.insert(days.end(), part.begin(), part.end());
  sort_distinct(days);
  return std::ranges::is_sorted(days, {}, [](const auto& both) { return both[1]; });
}

}  // namespace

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
                    "but is otherwise mostly numbers; give the word to --missing, or the column to "
                    "--nominal or --drop");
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

Column settle_numeric(ColumnBuilder& column) {
  Column settled = numeric_column(column.name(), column.numbers());
  settled.codes = column.take_codes(settled.codes, settled.dictionary_size());
  return settled;
}

Column settle_nominal(const Communicator& comm, ColumnBuilder& column,
                      std::span<const std::string> known) {
  const std::vector<ColumnBuilder::Spelling> spellings = column.spellings();
  std::vector<std::string> texts = known.empty() ? column.declared() : std::vector<std::string>();
  texts.reserve(texts.size() + spellings.size());
  for (const auto& spelling : spellings) texts.emplace_back(spelling.text);
  for (std::string& text : texts) text = without_zero_fraction(text);
  texts = distinct_over_ranks(comm, std::move(texts));

  // Each valid text, and which of `texts` it was.
  std::vector<std::pair<std::string, std::size_t>> valid;
  valid.reserve(texts.size());
  for (const std::string& text : texts) valid.emplace_back(valid_utf8(text), valid.size());
  if (!std::ranges::is_sorted(valid)) std::ranges::sort(valid);
  const auto merged =
      std::ranges::adjacent_find(valid, {}, [](auto& pair) -> auto& { return pair.first; });
  if (merged != valid.end()) {
    throw Error(
        fmt::format("column {} has values that are not UTF-8, and two would both become {}; "
                    "name the file's encoding with --encoding, such as windows-1252",
                    shown(column.name()), shown(merged->first)));
  }

  std::vector<std::string> words(known.begin(), known.end());
  if (words.empty()) words.emplace_back();
  std::unordered_map<std::string_view, Code> known_codes;
  for (const std::string& word : known) known_codes.emplace(word, known_codes.size());
  std::unordered_map<std::string_view, Code> code_of_text(texts.size());
  for (auto& [word, index] : valid) {
    const auto found = known_codes.find(word);
    code_of_text[texts[index]] = found == known_codes.end() ? words.size() : found->second;
    if (found == known_codes.end()) words.push_back(std::move(word));
  }
  std::vector<Code> code_of_entry(column.numbers().size(), missing_code);
  for (const auto& spelling : spellings)
    code_of_entry[spelling.entry] = code_of_text.at(without_zero_fraction(spelling.text));

  Column settled{.name = column.name(), .declared = !column.declared().empty()};
  settled.codes = column.take_codes(Array<Code>(std::move(code_of_entry)), words.size());
  settled.words = std::move(words);
  return settled;
}

Column settle_times(const Communicator& comm, ColumnBuilder& column, bool day_first) {
  if (find_numeric(comm, {&column, 1}).front()) return settle_numeric(column);
  refuse_stray_words(comm, column);
  refuse_earliest(comm, column.first_number(), column, "but is otherwise not numbers");

  const std::vector<ColumnBuilder::Spelling> spellings = column.spellings();
  std::vector<Moment> moments;
  std::array<std::int64_t, 2> against{};
  const auto refuse = [&](std::string_view cause) {
    throw Error(fmt::format("--order-by {}: {}", shown(column.name()), cause));
  };
  for (const auto& spelling : spellings) {
    const std::optional<Moment> moment = parse_moment(spelling.text);
    if (!moment) refuse(shown(spelling.text) + " is neither a number nor a date or time");
    moments.push_back(moment.value_or(Moment{}));
    against[0] += !moments.back().day_first;
    against[1] += !moments.back().month_first;
  }
  comm.sum_each(against);
  if (against[0] > 0 && against[1] > 0) refuse("some dates have the day first, and some the month");
  if (against == std::array<std::int64_t, 2>{} && !day_first && !readings_agree(comm, moments)) {
    refuse(
        "the order depends on whether the day or the month comes first, and no date tells; "
        "write the dates as 2017-07-03");
  }

  std::vector<double> seconds(column.numbers().begin(), column.numbers().end());
  for (std::size_t index = 0; index < moments.size(); ++index) {
    const Moment& moment = moments[index];
    seconds[spellings[index].entry] =
        (against[0] == 0 ? moment.day_first : moment.month_first).value_or(0);
  }
  Column settled = numeric_column(column.name(), seconds);
  settled.codes = column.take_codes(settled.codes, settled.dictionary_size());
  return settled;
}

}  // namespace leanset::io
