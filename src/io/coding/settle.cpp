#include "io/coding/settle.hpp"

#include <endian.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <unordered_map>
#include <utility>

#include "base/option_name.hpp"
#include "base/time_text.hpp"
#include "base/truth_words.hpp"
#include "io/coding/kinds.hpp"
#include "io/coding/sort_distinct.hpp"
#include "io/coding/time_builder.hpp"
#include "leanset/error.hpp"

namespace leanset::io {
namespace {

Column settle_entries(ColumnBuilder& column, std::span<const double> number_of_entry) {
  Column settled = numeric_column(column.name(), number_of_entry);
  settled.codes = column.take_codes(settled.codes, settled.dictionary_size());
  return settled;
}

using Spelled = std::pair<std::string, Code>;

// Most comparisons are settled by the first 16 bytes, as two integers.
std::vector<Spelled> in_byte_order(std::vector<Spelled> entries) {
  struct Key {
    __uint128_t start;
    Spelled* entry;
  };
  std::vector<Key> keys;
  keys.reserve(entries.size());
  for (Spelled& entry : entries) {
    std::array<std::uint64_t, 2> start{};
    entry.first.copy(reinterpret_cast<char*>(start.data()), sizeof start);
    keys.push_back({__uint128_t{be64toh(start[0])} << 64 | be64toh(start[1]), &entry});
  }
  std::ranges::sort(keys, [](const Key& a, const Key& b) {
    return a.start != b.start ? a.start < b.start : a.entry->first < b.entry->first;
  });
  std::vector<Spelled> sorted;
  sorted.reserve(keys.size());
  for (const Key& key : keys) sorted.push_back(std::move(*key.entry));
  return sorted;
}

// Appends to `words` the texts that it lacks, as valid UTF-8, and returns the code of each text.
std::vector<Code> add_words(const ColumnBuilder& column, const std::vector<std::string>& texts,
                            std::span<const std::string> known, std::vector<std::string>& words) {
  std::vector<std::pair<std::string, std::size_t>> valid;
  valid.reserve(texts.size());
  for (const std::string& text : texts) valid.emplace_back(valid_utf8(text), valid.size());
  const auto text_of = [](auto& pair) -> auto& { return pair.first; };
  auto merged = valid.end();
  if (!std::ranges::equal(valid, texts, {}, text_of)) {
    std::ranges::sort(valid);
    merged = std::ranges::adjacent_find(valid, {}, text_of);
  }
  if (merged != valid.end()) {
    throw Error(
        fmt::format("column {} has values that are not UTF-8, and two would both become {}; name "
                    "the file's encoding with {}, such as windows-1252",
                    shown(column.name()), shown(merged->first), option_name("encoding")));
  }

  std::unordered_map<std::string_view, Code> known_codes(known.size());
  for (const std::string& word : known) known_codes.emplace(word, known_codes.size() + 1);
  std::vector<Code> codes(texts.size());
  words.reserve(words.size() + texts.size());
  for (auto& [word, index] : valid) {
    const auto found = known_codes.find(word);
    codes[index] = found == known_codes.end() ? words.size() : found->second;
    if (found == known_codes.end()) words.push_back(std::move(word));
  }
  return codes;
}

// A spreadsheet saves `true` as `TRUE`, pandas as `True` and Zeek as `T`, so all are one category.
// It takes a spelling that is known, if there is one. `texts` and `entries` stay sorted.
void unify_truth_values(std::span<const std::string> known, std::vector<std::string>& texts,
                        std::vector<Spelled>& entries) {
  const auto is_known = [&](std::string_view text) { return std::ranges::count(known, text) > 0; };
  const auto is_read = [&](std::string_view text) {
    return std::ranges::binary_search(texts, text);
  };
  for (const TruthSpellings& spellings : truth_spellings) {
    const auto* kept = std::ranges::find_if(spellings, is_read);
    if (kept == spellings.end()) continue;
    if (std::ranges::any_of(spellings, is_known)) kept = std::ranges::find_if(spellings, is_known);
    for (const std::string_view other : spellings) {
      if (other == *kept || !is_read(other) || is_known(other)) continue;
      *std::ranges::lower_bound(texts, other) = *kept;
      std::ranges::sort(texts);
      texts.erase(std::unique(texts.begin(), texts.end()), texts.end());
      for (auto& [text, entry] : entries) {
        if (text == other) text = *kept;
      }
      entries = in_byte_order(std::move(entries));
    }
  }
}

// `texts` are words that the dictionary has even if no row does.
Column settle_words(const Communicator& comm, ColumnBuilder& column,
                    std::span<const std::string> known, std::vector<std::string> texts) {
  std::vector<Spelled> entries;
  for (const auto& [entry, is_word, text] : column.spellings()) {
    entries.emplace_back(without_zero_fraction(text), entry);
  }
  entries = in_byte_order(std::move(entries));
  for (std::string& text : texts) text = without_zero_fraction(text);
  texts.reserve(texts.size() + entries.size());
  for (const auto& [text, entry] : entries) texts.push_back(text);
  texts = distinct_over_ranks(comm, std::move(texts));
  unify_truth_values(known, texts, entries);

  std::vector<std::string> words = {""};
  words.insert(words.end(), known.begin(), known.end());
  const std::vector<Code> code_of_text = add_words(column, texts, known, words);
  std::vector<Code> code_of_entry(column.numbers().size(), missing_code);
  for (std::size_t place = 0; const auto& [text, entry] : entries) {
    while (texts[place] != text) ++place;
    code_of_entry[entry] = code_of_text[place];
  }

  Column settled{.name = column.name(), .declared = !column.declared().empty()};
  settled.codes = column.take_codes(Array<Code>(std::move(code_of_entry)), words.size());
  settled.words = std::move(words);
  return settled;
}

}  // namespace

Column settle_numeric(ColumnBuilder& column) {
  return settle_entries(column, column.numbers());
}

Column settle_rounded_up(ColumnBuilder& column, const Array<double>& dictionary) {
  std::vector<Code> code_of_entry(column.numbers().size());
  std::ranges::transform(column.numbers(), code_of_entry.begin(), [&](double number) -> Code {
    if (!std::isfinite(number)) return missing_code;
    // A binary search without the branches, which would be mispredicted.
    const double* below = dictionary.data();
    for (std::size_t left = dictionary.size() - 1; left > 1; left -= left / 2) {
      below += left / 2 * (below[left / 2] < number);
    }
    return below - dictionary.data() + 1;
  });
  Column settled{.name = column.name(), .numbers = dictionary};
  settled.codes = column.take_codes(Array<Code>(std::move(code_of_entry)), dictionary.size());
  return settled;
}

Column settle_nominal(const Communicator& comm, ColumnBuilder& column,
                      std::span<const std::string> known) {
  return settle_words(comm, column, known, {});
}

Column settle_declared(const Communicator& comm, ColumnBuilder& column) {
  return settle_words(comm, column, {}, column.declared());
}

Column settle_times(const Communicator& comm, ColumnBuilder& column, bool day_first) {
  ColumnFaults faults(comm);
  const bool is_numeric = find_numeric(comm, {&column, 1}, faults).front();
  if (!is_numeric && !find_stray_words(comm, column, faults)) {
    faults.add(column, column.first_number(), "holds {}, but is otherwise not numbers");
  }
  faults.refuse();
  if (is_numeric) return settle_numeric(column);

  const std::vector<ColumnBuilder::Spelling> spellings = column.spellings();
  std::vector<Moment> moments;
  const auto refuse = [&](std::string_view cause) {
    throw Error(fmt::format("{} {}: {}", option_name("order-by"), shown(column.name()), cause));
  };
  for (const auto& spelling : spellings) {
    const std::optional<Moment> moment = parse_moment(spelling.text);
    if (!moment) refuse(shown(spelling.text) + " is neither a number nor a date or time");
    moments.push_back(moment.value_or(Moment{}));
  }
  const DateOrder order = find_date_order(comm, moments, day_first);
  if (order == DateOrder::mixed) refuse("some dates have the day first, and some the month");
  if (order == DateOrder::unknown) {
    refuse(
        "the order depends on whether the day or the month comes first, and no date tells; "
        "write the dates as 2017-07-03");
  }

  std::vector<double> seconds(column.numbers().begin(), column.numbers().end());
  for (std::size_t index = 0; index < moments.size(); ++index) {
    const Moment& moment = moments[index];
    seconds[spellings[index].entry] =
        (order == DateOrder::day_first ? moment.day_first : moment.month_first).value_or(0);
  }
  return settle_entries(column, seconds);
}

}  // namespace leanset::io
