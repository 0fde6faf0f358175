#include "cli/options/option.hpp"

#include <utility>

namespace leanset::cli {
namespace {

template <class... Kinds>
bool is_one_of(const Target& target) {
  return (std::holds_alternative<Kinds>(target) || ...);
}

std::string last_of(const std::string& names) {
  return names.substr(names.rfind(',') + 1);
}

}  // namespace

std::string Option::key() const {
  const std::string name = last_of(names);
  return name.substr(name.find_first_not_of('-'));
}

std::string Option::label() const {
  if (!keyword.empty()) return keyword;
  return is_positional() ? value_name : last_of(names);
}

bool Option::is_flag() const {
  return is_one_of<bool*, TurnsOff>(target);
}

bool Option::is_list() const {
  return is_one_of<Input*, std::vector<std::string>*, std::vector<int>*>(target);
}

bool Option::is_text() const {
  return is_one_of<Input*, std::string*, Choice, std::vector<std::string>*>(target);
}

void Options::add(std::string_view usage, Target target, std::string help, Rules rules) {
  if (const auto* choice = std::get_if<Choice>(&target)) {
    rules.choices = {choice->words.begin(), choice->words.end()};
  }
  const std::size_t space = usage.find(' ');
  all_.push_back({.names = std::string(usage.substr(0, space)),
                  .value_name = std::string(space == usage.npos ? "" : usage.substr(space + 1)),
                  .target = std::move(target),
                  .help = std::move(help),
                  .rules = std::move(rules)});
}

}  // namespace leanset::cli
