#include "cli/settings.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cmath>
#include <sstream>
#include <utility>

#include "leanset/base/error.hpp"
#include "leanset/base/names.hpp"

namespace leanset::cli {
namespace {

[[noreturn]] void refuse(const Option& option, const std::string& text, std::string_view rule) {
  throw UsageError(fmt::format("{}: '{}' {}", label_of(option), text, rule));
}

bool parse_all(const std::string& text, auto& number) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size();
}

void convert(const Option& option, const std::string& text, double& number) {
  if (!parse_all(text, number) || !std::isfinite(number)) refuse(option, text, "is not a number");
  if (option.at_least && number < *option.at_least) {
    refuse(option, text, fmt::format("must be at least {}", *option.at_least));
  }
}

/// "1e6" is whole too. The range ends where that of an archive's and a job file's integers does.
template <std::integral T>
void convert(const Option& option, const std::string& text, T& target) {
  double number = 0;
  convert(option, text, number);
  std::int64_t whole = 0;
  if (!parse_all(text, whole)) {
    if (number != std::floor(number)) refuse(option, text, "is not a whole number");
    if (std::abs(number) > 0x1p53) refuse(option, text, "is out of range");
    whole = static_cast<std::int64_t>(number);
  }
  if (!std::in_range<T>(whole)) refuse(option, text, "is out of range");
  target = static_cast<T>(whole);
}

void convert(const Option& option, const std::string& text, bool& flag) {
  if (text != "true" && text != "false") refuse(option, text, "is neither true nor false");
  flag = text == "true";
}

void convert(const Option& option, const std::string& text, std::string& target) {
  if (text.empty()) throw UsageError(fmt::format("{}: the value is empty", label_of(option)));
  target = option.choices.empty()
               ? text
               : option.choices[require_name(option.choices, text, label_of(option), "choice")];
}

template <class T>
void convert(const Option& option, const std::string& text, std::optional<T>& target) {
  convert(option, text, target.emplace());
}

void set(const Option& option, const std::vector<std::string>& texts, auto& target) {
  if (texts.size() != 1) {
    throw UsageError(fmt::format("{} takes one value, not {}", label_of(option), texts.size()));
  }
  convert(option, texts.front(), target);
}

template <class T>
void set(const Option& option, const std::vector<std::string>& texts, std::vector<T>& target) {
  target.clear();
  for (const std::string& text : texts) convert(option, text, target.emplace_back());
}

void add_texts(const auto& value, std::vector<std::string>& texts) {
  std::string text = fmt::format("{}", value);
  if (!text.empty()) texts.push_back(std::move(text));
}

template <class T>
void add_texts(const std::optional<T>& value, std::vector<std::string>& texts) {
  if (value) add_texts(*value, texts);
}

template <class T>
void add_texts(const std::vector<T>& values, std::vector<std::string>& texts) {
  for (const T& value : values) add_texts(value, texts);
}

template <class... Targets>
bool targets(const Option& option) {
  return (std::holds_alternative<Targets*>(option.target) || ...);
}

std::string last_name(const Option& option) {
  return option.names.substr(option.names.rfind(',') + 1);
}

[[noreturn]] void refuse_missing(const Option& option, const Options& options,
                                 const Settings& settings) {
  for (const Option& other : options) {
    const auto given = settings.find(key_of(other));
    if (is_positional(option) && other.is_path && given != settings.end() &&
        given->second.size() > 1) {
      throw UsageError(fmt::format("{} is required; put it before {}, which took {} files",
                                   label_of(option), label_of(other), given->second.size()));
    }
  }
  throw UsageError(fmt::format("{} is required: {}", label_of(option), option.help));
}

}  // namespace

std::string key_of(const Option& option) {
  const std::string name = last_name(option);
  return name.substr(name.find_first_not_of('-'));
}

std::string label_of(const Option& option) {
  return is_positional(option) ? option.value_name : last_name(option);
}

bool is_positional(const Option& option) {
  return !option.names.starts_with('-');
}

bool is_flag(const Option& option) {
  return targets<bool>(option);
}

bool is_list(const Option& option) {
  return targets<std::vector<std::string>, std::vector<int>>(option);
}

bool is_text(const Option& option) {
  return targets<std::string, std::vector<std::string>>(option);
}

std::vector<std::string> split_items(const Option& option, const std::string& text) {
  if (!is_list(option) || option.is_path) return {text};
  std::vector<std::string> items;
  std::istringstream list(text);
  for (std::string item; std::getline(list, item, ',');) items.push_back(item);
  return items;
}

void assign(const Options& options, const Settings& settings) {
  for (const Option& option : options) {
    const auto given = settings.find(key_of(option));
    if (given != settings.end()) {
      std::visit([&](auto* target) { set(option, given->second, *target); }, option.target);
    }
    if (option.required && (given == settings.end() || given->second.empty())) {
      refuse_missing(option, options, settings);
    }
  }
}

std::vector<std::string> texts_of(const Option& option) {
  std::vector<std::string> texts;
  std::visit([&](const auto* target) { add_texts(*target, texts); }, option.target);
  return texts;
}

}  // namespace leanset::cli
