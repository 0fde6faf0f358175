#include "io/coding/faults.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <limits>
#include <set>
#include <utility>

#include "base/joined.hpp"
#include "base/option_name.hpp"
#include "base/printable.hpp"
#include "io/coding/sort_distinct.hpp"
#include "leanset/error.hpp"

namespace leanset::io {
namespace {

/// A message describes no more columns than this, but the options that it suggests name them all.
constexpr std::size_t most_described_faults = 20;
constexpr std::size_t most_listed_words = 8;

/// Whether it can be one item of an option's list.
bool can_be_typed(const std::string& text) {
  constexpr std::size_t longest = 100;
  return text.size() <= longest && text.find(',') == std::string::npos && printable(text) == text;
}

/// An option with its list, quoted as a shell needs it.
std::string option_to_paste(std::string_view option, const Names& items) {
  const std::string list = fmt::to_string(fmt::join(items, ","));
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("_.,:/+-").find(c) != std::string_view::npos;
  };
  if (std::ranges::all_of(list, is_plain)) return fmt::format("{} {}", option_name(option), list);
  std::string quoted;
  for (const char c : list) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return fmt::format("{} '{}'", option_name(option), quoted);
}

}  // namespace

void ColumnFaults::add(const ColumnBuilder& column, const std::optional<LocatedCell>& cell,
                       std::string_view cause) {
  using Position = std::array<std::int64_t, 2>;
  constexpr Position none = {std::numeric_limits<std::int64_t>::max()};
  const Position mine =
      cell ? Position{static_cast<std::int64_t>(cell->input_number), cell->line} : none;
  const Position earliest = std::ranges::min(comm_.all_gather_one(mine));
  if (earliest == none) return;
  const Names found =
      joined(comm_.all_gather(cell && mine == earliest ? Names{cell->place, cell->text} : Names()));
  faults_.push_back({column.name(), found[0], fmt::format(fmt::runtime(cause), shown(found[1]))});
}

void ColumnFaults::add_words(const ColumnBuilder& column, std::string_view cause) {
  add(column, column.first_word(), cause);
  std::set<std::string> words;
  for (const auto& [entry, is_word, text] : column.spellings()) {
    if (is_word && words.size() <= most_listed_words) words.emplace(text);
  }
  faults_.back().words = distinct_over_ranks(comm_, Names(words.begin(), words.end()));
}

std::string ColumnFaults::describe() const {
  Names parts;
  std::string_view last_input;
  for (const Fault& fault : faults_) {
    if (parts.size() == most_described_faults) {
      parts.push_back(fmt::format("and {} more columns", faults_.size() - parts.size()));
      break;
    }
    // A place is an input and a line. The input is named only where it changes.
    std::string_view place = fault.place;
    const std::string_view input = place.substr(0, place.rfind(", ") + 2);
    if (std::exchange(last_input, input) == input) place.remove_prefix(input.size());
    parts.push_back(fmt::format("{}: column {} {}", place, shown(fault.column), fault.cause));
  }
  return fmt::to_string(fmt::join(parts, "; "));
}

/// Empty unless a few words are all that is wrong.
std::string ColumnFaults::advise_missing() const {
  Names words;
  for (const Fault& fault : faults_) {
    if (fault.words.empty()) return "";
    words.insert(words.end(), fault.words.begin(), fault.words.end());
  }
  sort_distinct(words);
  if (words.size() > most_listed_words || !std::ranges::all_of(words, can_be_typed)) return "";
  return fmt::format("{} if {} a missing cell", option_to_paste("missing", words),
                     words.size() == 1 ? "that means" : "those mean");
}

void ColumnFaults::refuse(std::span<const std::string> columns) const {
  if (faults_.empty()) return;
  Names remedies;
  if (std::string missing = advise_missing(); !missing.empty()) remedies = {std::move(missing)};
  if (!columns.empty()) {
    Names names;
    names.reserve(faults_.size());
    for (const Fault& fault : faults_) {
      const auto number = std::ranges::find(columns, fault.column) - columns.begin() + 1;
      names.push_back(can_be_typed(fault.column) ? fault.column : std::to_string(number));
    }
    sort_distinct(names);
    remedies.push_back(option_to_paste("nominal", names) + " for categories");
    remedies.push_back(option_to_paste("drop", names));
  }
  if (remedies.empty()) {
    throw Error(fmt::format("{}. Mend the file, or give any word for a missing cell to {}",
                            describe(), option_name("missing")));
  }
  throw Error(fmt::format("{}. Add {}", describe(), fmt::join(remedies, ", or ")));
}

}  // namespace leanset::io
