#include "base/names.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "leanset/error.hpp"

namespace leanset {
namespace {

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t replaced = diagonal + (letter != b[j - 1] ? 1 : 0);
      diagonal = std::exchange(row[j], std::min({replaced, row[j] + 1, row[j - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  }
  return lower;
}

std::string loose_name(std::string_view name) {
  std::string loose = lower_case(name);
  std::erase_if(loose, [](char c) { return (c < 'a' || c > 'z') && (c < '0' || c > '9'); });
  return loose;
}

std::optional<std::size_t> find_name(std::span<const std::string> names, std::string_view wanted) {
  if (const auto exact = std::ranges::find(names, wanted); exact != names.end()) {
    return exact - names.begin();
  }
  const std::string loose = loose_name(wanted);
  const auto matches = [&](const std::string& name) { return loose_name(name) == loose; };
  if (loose.empty() || std::ranges::count_if(names, matches) != 1) return std::nullopt;
  return std::ranges::find_if(names, matches) - names.begin();
}

std::size_t require_name(std::span<const std::string> names, std::string_view wanted,
                         std::string_view context, std::string_view kind) {
  if (const auto found = find_name(names, wanted)) return *found;
  throw UsageError(fmt::format("{}: there is no {} '{}'; {}", context, kind, wanted,
                               suggest_name(names, wanted)));
}

std::string suggest_name(std::span<const std::string> names, std::string_view wanted) {
  if (names.empty()) return "there are none";
  const std::string loose = loose_name(wanted);
  const auto distance = [&](const std::string& name) {
    return edit_distance(loose_name(name), loose);
  };
  const std::string& nearest = *std::ranges::min_element(names, {}, distance);
  if (distance(nearest) <= (loose.size() + 2) / 3)
    return fmt::format("did you mean '{}'?", nearest);
  const auto shown = names.first(std::min<std::size_t>(names.size(), 16));
  return fmt::format("choose from {}{}", fmt::join(shown, ", "),
                     shown.size() < names.size() ? ", ..." : "");
}

}  // namespace leanset
