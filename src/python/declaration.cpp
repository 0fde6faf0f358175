// Tells Python what the program declares. The package's functions are written from it at build
// time, and their arguments are converted by it.

#include <variant>

#include "cli/commands.hpp"
#include "cli/options/settings.hpp"
#include "python/bindings.hpp"

namespace leanset::python {
namespace {

using namespace py::literals;

/// What Python may give for the option, or for each item of its list.
const char* kind_of(const cli::Option& option) {
  const cli::Target& target = option.target;
  if (std::holds_alternative<Input*>(target)) return "rows";
  if (option.rules.own_learners != nullptr) return "classifier";
  if (option.is_flag()) return "flag";
  if (option.is_path()) return option.is_output() ? "output" : "input";
  if (option.is_text()) return "text";
  const bool has_fraction = std::holds_alternative<double*>(target) ||
                            std::holds_alternative<std::optional<double>*>(target);
  return has_fraction ? "float" : "int";
}

py::dict describe_option(const cli::Option& option) {
  return py::dict("kind"_a = kind_of(option), "is_list"_a = option.is_list(),
                  "is_positional"_a = option.is_positional(),
                  "is_required"_a = option.rules.required, "value_name"_a = option.value_name,
                  "help"_a = option.help, "choices"_a = option.rules.choices,
                  "default"_a = cli::texts_of(option), "if_absent"_a = option.rules.if_absent);
}

py::dict describe_commands() {
  py::dict commands;
  for (const auto& command : cli::all_commands()) {
    cli::CommonOptions common;
    py::dict options;
    for (const cli::Option& option : command->all_options(common)) {
      options[py::str(keyword_of(option.key()))] = describe_option(option);
    }
    commands[py::str(command->about().name)] =
        py::dict("summary"_a = command->about().summary, "options"_a = options,
                 "has_results"_a = command->traits().saves_results);
  }
  return commands;
}

}  // namespace

void bind_declaration(py::module_& module) {
  module.def("commands", describe_commands);
}

}  // namespace leanset::python
