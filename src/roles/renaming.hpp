#pragma once

#include <map>
#include <string>
#include <string_view>

#include "base/names.hpp"
#include "base/number_text.hpp"
#include "base/text.hpp"

namespace leanset::roles {

/// From a label's key to a name.
using Renaming = std::map<std::string, std::string>;

/// Without surrounding spaces, with 1.0 as 1, and without the full stop that KDD'99 puts after a
/// word.
inline std::string tidy(std::string_view label) {
  label = trim(label);
  const bool is_word = label.find_first_of(" .") + 1 == label.size() && label.size() > 1;
  return without_zero_fraction(label.substr(0, label.size() - (is_word ? 1 : 0)));
}

/// In Unicode's form NFKC_Casefold, which is the same however a letter was typed: in either case,
/// at full width, or with its accent apart. It has no invisible characters.
std::string folded(std::string_view label);

/// Labels with the same key are one class.
inline std::string key_of(std::string_view label) {
  return tidy(folded(label));
}

/// The key without spaces, underscores and dashes, which people who type a label put as they like.
inline std::string typed_key_of(std::string_view label) {
  std::string key = key_of(label);
  if (parse_number(key)) return key;
  for (const std::string_view gap : {" ", "_", "-", "\u2013", "\ufffd"}) {
    for (auto at = key.find(gap); at != key.npos; at = key.find(gap, at)) key.erase(at, gap.size());
  }
  return key;
}

}  // namespace leanset::roles
