#include "cli/options/job_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <toml++/toml.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <sstream>

#include "base/names.hpp"
#include "leanset/error.hpp"

namespace leanset::cli {
namespace {

constexpr std::string_view command_key = "command";

toml::table parse_toml(const std::string& path) {
  std::ifstream file(path);
  std::stringstream text;
  if (file.peek() != EOF) text << file.rdbuf();
  if (!file.is_open() || file.bad()) {
    throw Error(fmt::format("cannot read {}: {}", path, std::strerror(errno)));
  }
  try {
    return toml::parse(text.str());
  } catch (const toml::parse_error& error) {
    throw UsageError(
        fmt::format("{}, line {}: {}", path, error.source().begin.line, error.description()));
  }
}

std::string text_of(const toml::node& node, const std::string& path, std::string_view key) {
  if (const auto* text = node.as_string()) return text->get();
  if (const auto* flag = node.as_boolean()) return fmt::format("{}", flag->get());
  if (const auto* whole = node.as_integer()) return fmt::format("{}", whole->get());
  if (const auto* number = node.as_floating_point()) return fmt::format("{}", number->get());
  throw UsageError(
      fmt::format("{}, line {}: '{}' must be text, a number, true, false or a list of these", path,
                  node.source().begin.line, key));
}

std::string with_data_folder(const std::string& file, const std::string& job_path) {
  for (const std::string_view variable : {"$LEANSET_DATA/", "${LEANSET_DATA}/"}) {
    if (!file.starts_with(variable)) continue;
    const char* folder = std::getenv("LEANSET_DATA");
    if (folder == nullptr || *folder == '\0') {
      throw UsageError(fmt::format("{} reads {}; set LEANSET_DATA to the folder of the data sets",
                                   job_path, file));
    }
    return fmt::format("{}/{}", folder, file.substr(variable.size()));
  }
  return file;
}

std::string toml_string(const std::string& text) {
  std::ostringstream out;
  out << toml::toml_formatter(toml::value<std::string>(text),
                              toml::format_flags::allow_unicode_strings);
  return out.str();
}

}  // namespace

JobFile::JobFile(const std::string& path) : path_(path) {
  for (const auto& [key, node] : parse_toml(path)) {
    if (key.str() == command_key) {
      command_ = text_of(node, path, key.str());
      continue;
    }
    Entry entry{std::string(key.str()), {}, node.is_array()};
    if (const toml::array* items = node.as_array()) {
      for (const toml::node& item : *items) entry.texts.push_back(text_of(item, path, key.str()));
    } else {
      entry.texts.push_back(text_of(node, path, key.str()));
    }
    entries_.push_back(std::move(entry));
  }
  if (command_.empty()) {
    throw UsageError(fmt::format("{} needs a line such as: {} = \"curve\"", path, command_key));
  }
}

Settings JobFile::settings(const Options& options, Settings overrides) const {
  std::vector<std::string> keys;
  for (const Option& option : options) keys.push_back(option.key());
  Settings own;
  for (const Entry& entry : entries_) {
    const std::size_t at = require_name(keys, entry.key, path_, "option");
    if (own.contains(keys[at])) throw UsageError(fmt::format("{} sets {} twice", path_, keys[at]));
    auto& texts = own[keys[at]];
    if (overrides.contains(keys[at])) continue;
    texts = entry.is_array ? entry.texts : split_items(options[at], entry.texts.front());
    if (!options[at].is_path()) continue;
    for (std::string& file : texts) file = with_data_folder(file, path_);
  }
  overrides.merge(own);
  return overrides;
}

std::string job_text(const std::string& command, const Options& options) {
  std::string job = fmt::format("{} = {}\n", command_key, toml_string(command));
  for (const Option& option : options) {
    std::vector<std::string> values = texts_of(option);
    if (!option.rules.in_job || values.empty()) continue;
    if (option.is_flag() && values.front() == "false") continue;
    if (option.is_text()) {
      for (std::string& value : values) value = toml_string(value);
    }
    const std::string joined = fmt::to_string(fmt::join(values, ", "));
    job += fmt::format("{} = {}\n", option.key(), option.is_list() ? "[" + joined + "]" : joined);
  }
  return job;
}

}  // namespace leanset::cli
