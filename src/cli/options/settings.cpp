#include "cli/options/settings.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cmath>
#include <sstream>
#include <utility>

#include "base/names.hpp"
#include "leanset/data.hpp"
#include "leanset/error.hpp"

namespace leanset::cli {
namespace {

[[noreturn]] void refuse(const Option& option, const std::string& text, std::string_view rule) {
  throw UsageError(fmt::format("{}: '{}' {}", option.label(), text, rule));
}

bool parse_all(const std::string& text, auto& number) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size();
}

void convert(const Option& option, const std::string& text, double& number) {
  if (!parse_all(text, number) || !std::isfinite(number)) refuse(option, text, "is not a number");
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

std::size_t place_among_choices(const Option& option, const std::string& text) {
  return require_name(option.rules.choices, text, option.label(), "choice");
}

void convert(const Option& option, const std::string& text, std::string& target) {
  if (text.empty()) throw UsageError(fmt::format("{}: the value is empty", option.label()));
  const std::vector<std::string>& choices = option.rules.choices;
  target = choices.empty() ? text : choices[place_among_choices(option, text)];
}

template <class T>
void convert(const Option& option, const std::string& text, std::optional<T>& target) {
  convert(option, text, target.emplace());
}

using Texts = std::vector<std::string>;

const std::string& only_one(const Option& option, const Texts& texts) {
  if (texts.size() == 1) return texts.front();
  throw UsageError(fmt::format("{} takes one value, not {}", option.label(), texts.size()));
}

// For each kind of Target, `set` gives it a value and `get` reads that back.

template <class T>
void set(const Option& option, const Texts& texts, T* target) {
  convert(option, only_one(option, texts), *target);
}

template <class T>
void set(const Option& option, const Texts& texts, std::vector<T>* target) {
  if (texts.empty() && !target->empty()) throw UsageError(option.label() + ": the list is empty");
  target->clear();
  for (const std::string& text : texts) convert(option, text, target->emplace_back());
}

void set(const Option& option, const Texts& texts, Input* target) {
  set(option, texts, &target->files);
}

void set(const Option& option, const Texts& texts, const Choice& target) {
  target.set(place_among_choices(option, only_one(option, texts)));
}

void set(const Option& option, const Texts& texts, TurnsOff target) {
  bool off = false;
  set(option, texts, &off);
  *target.setting = !off;
}

template <class T>
Texts get(T* target) {
  const std::string text = fmt::to_string(*target);
  return text.empty() ? Texts{} : Texts{text};
}

template <class T>
Texts get(std::optional<T>* target) {
  return *target ? get(&**target) : Texts{};
}

template <class T>
Texts get(std::vector<T>* target) {
  Texts texts;
  for (const T& value : *target) texts.push_back(fmt::to_string(value));
  return texts;
}

Texts get(Input* target) {
  return target->files;
}

Texts get(const Choice& target) {
  const std::optional<std::size_t> place = target.get();
  return place ? Texts{std::string(target.words[*place])} : Texts{};
}

Texts get(TurnsOff target) {
  return {fmt::to_string(!*target.setting)};
}

bool has_rows_in_memory(const Option& option) {
  Input* const* const input = std::get_if<Input*>(&option.target);
  return input != nullptr && !(*input)->columns.empty();
}

[[noreturn]] void refuse_missing(const Option& option, const Options& options,
                                 const Settings& settings) {
  for (const Option& other : options) {
    const auto given = settings.find(other.key());
    if (option.is_positional() && other.is_path() && given != settings.end() &&
        given->second.size() > 1) {
      throw UsageError(fmt::format("{} is required; put it before {}, which took {} files",
                                   option.label(), other.label(), given->second.size()));
    }
  }
  throw UsageError(fmt::format("{} is required: {}", option.label(), option.help));
}

}  // namespace

std::vector<std::string> split_items(const Option& option, const std::string& text) {
  if (!option.is_list() || option.is_path()) return {text};
  std::vector<std::string> items;
  std::istringstream list(text);
  for (std::string item; std::getline(list, item, ',');) items.push_back(item);
  return items;
}

void assign(const Options& options, const Settings& settings) {
  for (const Option& option : options) {
    const auto given = settings.find(option.key());
    if (given != settings.end()) {
      std::visit([&](const auto& target) { set(option, given->second, target); }, option.target);
    }
    const bool is_given = given != settings.end() && !given->second.empty();
    if (option.rules.required && !is_given && !has_rows_in_memory(option)) {
      refuse_missing(option, options, settings);
    }
  }
}

std::vector<std::string> texts_of(const Option& option) {
  return std::visit([](const auto& target) { return get(target); }, option.target);
}

}  // namespace leanset::cli
