#include "cli/options/arguments.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <cctype>

#include "base/names.hpp"
#include "leanset/error.hpp"

// CLI11 only sorts the arguments into options. Values are converted where those of job files are.

namespace leanset::cli {
namespace {

std::string description_of(const Option& option) {
  const Rules& rules = option.rules;
  std::string text = option.help;
  if (!rules.choices.empty()) {
    text +=
        fmt::format("; {} of {}", option.is_list() ? "any" : "one", fmt::join(rules.choices, ", "));
  }
  if (rules.required) return text + " (required)";
  const std::string value = fmt::to_string(fmt::join(texts_of(option), ","));
  const std::string& fallback = value.empty() ? rules.if_absent : value;
  if (option.is_flag() || fallback.empty()) return text;
  return fmt::format("{} (default: {})", text, fallback);
}

std::vector<CLI::Option*> declare(CLI::App& app, const Options& options) {
  std::vector<CLI::Option*> declared;
  for (const Option& option : options) {
    const std::string description = description_of(option);
    CLI::Option* added = option.is_flag() ? app.add_flag(option.names, description)
                                          : app.add_option(option.names, description);
    // A list of files runs to the next option, so that a shell's wildcard stays in it.
    const bool takes_many = option.is_list() && (option.is_path() || option.is_positional());
    if (takes_many) added->expected(1, -1)->allow_extra_args();
    if (!option.is_flag()) added->option_text(option.value_name + (takes_many ? "..." : ""));
    added->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
    declared.push_back(added);
  }
  return declared;
}

[[noreturn]] void refuse_extra(const About& about, const Options& options,
                               const std::string& extra) {
  if (!extra.starts_with('-')) {
    throw UsageError(fmt::format("{} did not expect '{}'; see 'leanset {} --help'", about.name,
                                 extra, about.name));
  }
  std::vector<std::string> names;
  for (const Option& option : options) {
    if (!option.is_positional()) names.push_back(option.label());
  }
  const std::string name = extra.substr(0, extra.find('='));
  throw UsageError(
      fmt::format("{} has no option '{}'; {}", about.name, name, suggest_name(names, name)));
}

/// A value may start with dashes, as -999 and --- do. One like --word is the next option, unless
/// an equals sign joins it to its own.
bool is_next_option(const Option& option, const std::string& text,
                    const std::vector<std::string>& arguments) {
  return !option.is_positional() && text.starts_with("--") && text.size() > 2 &&
         std::isalpha(static_cast<unsigned char>(text[2])) != 0 &&
         std::ranges::count(arguments, option.label() + '=' + text) == 0;
}

/// A list gathers every use of its option. Of other options, the last use counts.
std::vector<std::string> items_of(const Option& option, const std::vector<std::string>& given,
                                  const std::vector<std::string>& arguments) {
  std::vector<std::string> items;
  for (const std::string& text : given) {
    if (is_next_option(option, text, arguments)) {
      throw UsageError(fmt::format("{} needs a value before '{}'", option.label(), text));
    }
    if (!option.is_list()) items.clear();
    for (std::string& item : split_items(option, text)) items.push_back(std::move(item));
  }
  return items;
}

class HelpFormatter : public CLI::Formatter {
 public:
  explicit HelpFormatter(const Options& options) {
    column_width(28);
    for (const Option& option : options) {
      if (option.is_positional())
        usage_ += " " + option.value_name + (option.is_list() ? "..." : "");
    }
  }
  std::string make_usage(const CLI::App*, std::string name) const override {
    return fmt::format("\nUsage: {}{} [OPTIONS]\n", name, usage_);
  }
  std::string make_option_name(const CLI::Option* option, bool positional) const override {
    return positional ? "" : Formatter::make_option_name(option, false);
  }
  std::string make_option_opts(const CLI::Option* option) const override {
    return (option->get_positional() ? "" : " ") + option->get_option_text();
  }

 private:
  std::string usage_;
};

}  // namespace

std::optional<Settings> parse_arguments(const About& about, const Options& options,
                                        std::vector<std::string> arguments) {
  CLI::App app;
  app.allow_extras();
  const std::vector<CLI::Option*> declared = declare(app, options);
  std::ranges::reverse(arguments);  // CLI11 takes them from the back.
  try {
    app.parse(std::vector(arguments));
  } catch (const CLI::CallForHelp&) {
    return std::nullopt;
  } catch (const CLI::ArgumentMismatch& mismatch) {
    const std::string_view message = mismatch.what();
    throw UsageError(fmt::format("{} needs a value", message.substr(0, message.find(':'))));
  }
  for (const std::string& extra : app.remaining()) {
    if (extra != "--") refuse_extra(about, options, extra);
  }
  Settings settings;
  for (std::size_t at = 0; at < declared.size(); ++at) {
    if (declared[at]->count() == 0) continue;
    settings[options[at].key()] = items_of(options[at], declared[at]->results(), arguments);
  }
  return settings;
}

std::string command_help(const About& about, const Options& options) {
  CLI::App app(about.summary, "leanset " + about.name);
  app.formatter(std::make_shared<HelpFormatter>(options));
  app.set_help_flag("-h,--help", "show this help");
  app.footer("Example:\n  " + about.example);
  declare(app, options);
  return app.help();
}

}  // namespace leanset::cli
