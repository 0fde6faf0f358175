#include "base/option_name.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace leanset {
namespace {

// Unicode reserves these two code points for a program's internal use, so no user's text has them.
constexpr std::string_view opening = "\uFDD0";
constexpr std::string_view closing = "\uFDD1";

}  // namespace

std::string option_name(std::string_view name) {
  return fmt::format("{}{}{}", opening, name, closing);
}

std::string spell_options(std::string_view text, const OptionSpelling& spelling) {
  std::string spelt;
  while (true) {
    const std::size_t end = text.find(closing, text.find(opening));
    if (end == text.npos) return spelt.append(text);
    const std::size_t start = text.rfind(opening, end);
    const std::size_t name = start + opening.size();
    spelt.append(text.substr(0, start)).append(spelling(text.substr(name, end - name)));
    text.remove_prefix(end + closing.size());
  }
}

void require_at_least(std::string_view option, double value, double least) {
  if (std::isinf(value)) throw UsageError(fmt::format("{}: '{}' is not a number", option, value));
  if (value >= least) return;
  throw UsageError(fmt::format("{}: '{}' must be at least {}", option, value, least));
}

std::string keyword_spelling(std::string_view option) {
  std::string keyword = fmt::format("`{}`", option);
  std::ranges::replace(keyword, '-', '_');
  return keyword;
}

Error::Error(const std::string& message)
    : std::runtime_error(spell_options(message, keyword_spelling)), unspelt_(message) {}

std::string Error::message(const OptionSpelling& spelling) const {
  return spell_options(unspelt_.what(), spelling);
}

}  // namespace leanset
