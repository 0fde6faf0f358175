#pragma once

#include <algorithm>
#include <array>
#include <string_view>

namespace leanset {

/// As pandas, JSON, spreadsheets and Zeek spell them.
using TruthSpellings = std::array<std::string_view, 4>;
inline constexpr std::array<TruthSpellings, 2> truth_spellings = {
    {{"True", "true", "TRUE", "T"}, {"False", "false", "FALSE", "F"}}};

/// The word, but one spelling for each truth value. Hashes take this, so that no split or sample
/// depends on the tool that wrote the file.
constexpr std::string_view with_one_truth_spelling(std::string_view word) {
  for (const TruthSpellings& spellings : truth_spellings) {
    if (std::ranges::count(spellings, word) > 0) return spellings.front();
  }
  return word;
}

}  // namespace leanset
