#include "roles/normal_labels.hpp"

#include <algorithm>

#include "base/number_text.hpp"
#include "roles/by_name.hpp"
#include "roles/layouts.hpp"
#include "roles/renaming.hpp"

namespace leanset::roles {

bool is_normal_name(std::string_view label) {
  std::string name = loose_name(folded(label));
  // "benign" may be only part of the label since, unlike "normal", it is in no attack's name.
  if (name.starts_with("benign") || name.ends_with("benign")) {
    const std::vector<std::string> words = words_of(label);
    const auto denies = [](const std::string& word) { return is_among(" no non not ", word); };
    if (std::ranges::count(words, "benign") > 0 && std::ranges::none_of(words, denies)) return true;
  }
  std::erase_if(name, is_digit);
  for (const std::string_view filler : {"traffic", "flows", "flow", "data", "final", "activity",
                                        "operation", "behaviour", "behavior", "network"}) {
    if (name.ends_with(filler)) name.resize(name.size() - filler.size());
  }
  return is_among(
      " normal benign legitimate legit harmless noattack nonattack notattack attackfree "
      "nonmalicious notmalicious ",
      name);
}

bool is_flag_value(std::string_view label) {
  return is_among(" 0 1 false true ", key_of(label));
}

Keys normal_values(std::span<const std::string> values, std::string_view column,
                   const Layout* layout) {
  // Among the classes 0, 1 and 2, any may be the normal one.
  const bool are_flags = std::ranges::all_of(values, [](const std::string& value) {
    return is_flag_value(value) || !parse_number(value);
  });
  const char* const normal_flags = names_normal_rows(column) ? " 1 true " : " 0 false ";
  Keys normal;
  for (const std::string& value : values) {
    const std::string key = key_of(value);
    if (is_normal_name(value) || (are_flags && is_among(normal_flags, key)) ||
        (layout != nullptr && std::ranges::count(layout->normal, key, key_of) > 0)) {
      normal.insert(key);
    }
  }
  return normal;
}

Keys add_normal_by_coarse(Keys known, const Keys& attacks, std::span<const Label> labels,
                          std::string_view coarse_column) {
  Keys values;
  Keys of_known;
  for (const Label& label : labels) {
    if (label.coarse.empty()) continue;
    values.insert(key_of(label.coarse));
    if (known.contains(key_of(label.text))) of_known.insert(key_of(label.coarse));
  }
  Keys normal = normal_values(Names(values.begin(), values.end()), coarse_column);
  // Some data sets give 1 to the normal rows.
  if (values.size() == 2 && of_known.size() == 1 && std::ranges::all_of(values, is_flag_value)) {
    normal = of_known;
  }
  for (const Label& label : labels) {
    if (attacks.contains(key_of(label.text))) normal.erase(key_of(label.coarse));
  }
  for (const Label& label : labels) {
    if (normal.contains(key_of(label.coarse))) known.insert(key_of(label.text));
  }
  return known;
}

}  // namespace leanset::roles
