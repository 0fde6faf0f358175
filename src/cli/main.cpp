#include <fmt/format.h>

#include <csignal>
#include <exception>
#include <functional>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/options/arguments.hpp"
#include "cli/options/job_file.hpp"
#include "cli/outputs.hpp"
#include "cli/publish.hpp"
#include "leanset/base/error.hpp"
#include "leanset/base/names.hpp"
#include "leanset/base/version.hpp"
#include "leanset/parallel/agreement.hpp"
#include "leanset/parallel/session.hpp"

namespace leanset::cli {
namespace {

About about_run() {
  return {"run", "run a job file; options after it override the file's",
          "leanset run jobs/nsl-kdd-curve.toml --repeats 20 -o nsl.h5"};
}

std::string program_help() {
  std::string help =
      "How much labelled traffic an intrusion detector needs, and how little will do\n\n"
      "Usage: [mpirun -n RANKS] leanset COMMAND [OPTIONS]\n\nCommands:\n";
  const auto list = [&](const About& about) {
    help += fmt::format("  {:<10}{}\n", about.name, about.summary);
  };
  for (const auto& command : all_commands()) list(command->about());
  list(about_run());
  return help +
         "\n'leanset COMMAND --help' shows a command's options and an example.\n"
         "'leanset --version' shows the version.\n";
}

std::string run_help() {
  std::string path;
  Options options;
  options.add("job JOB.toml", &path, "a command and its options, under their names",
              {.required = true});
  return command_help(about_run(), options);
}

std::unique_ptr<Command> find_command(const std::string& name) {
  std::vector<std::string> names;
  for (auto& command : all_commands()) {
    if (command->about().name == name) return std::move(command);
    names.push_back(command->about().name);
  }
  names.push_back(about_run().name);
  throw UsageError(fmt::format("there is no command '{}'; {}", name, suggest_name(names, name)));
}

bool asks_for_help(const std::string& argument) {
  return argument == "--help" || argument == "-h";
}

/// A command with its options set.
class Invocation {
 public:
  /// Returns the text to print instead, if the arguments ask for help or the version.
  std::optional<std::string> parse(std::vector<std::string> arguments) {
    const auto take = [&](const char* complaint) {
      if (arguments.empty()) throw UsageError(complaint);
      std::string first = std::move(arguments.front());
      arguments.erase(arguments.begin());
      return first;
    };
    std::string name = take("a command is required; 'leanset --help' lists them");
    if (asks_for_help(name)) return program_help();
    if (name == "--version") return fmt::format("leanset {}\n", version());

    std::optional<JobFile> job;
    if (name == about_run().name) {
      const char* complaint = "run needs a job file, before any option";
      const std::string path = take(complaint);
      if (asks_for_help(path)) return run_help();
      if (path.starts_with('-')) throw UsageError(complaint);
      name = job.emplace(path).command();
      if (name == about_run().name) throw UsageError(path + " cannot run another job file");
    }
    command_ = find_command(name);
    const About about = command_->about();
    options_ = command_->all_options(common_);
    const std::optional<Settings> given = parse_arguments(about, options_, arguments);
    if (!given) return command_help(about, options_);
    assign(options_, job ? job->settings(options_, *given) : *given);
    return std::nullopt;
  }

  ExitStatus run(const Communicator& world) {
    const bool root_only = command_->traits().root_only;
    const std::string job = job_text(command_->about().name, options_);
    require_agreement(world, job, "the job");
    if (root_only && !world.is_root()) return exit_done;
    const Communicator comm = root_only ? Communicator() : world;
    if (comm.is_root()) check_outputs(options_, common_);
    comm.barrier();

    Monitor monitor;
    if (comm.is_root() && !common_.quiet) show_on_console(monitor);
    Context context{comm, monitor, job, common_, takes_standard_output(options_) ? stderr : stdout};
    return command_->run(context);
  }

 private:
  std::unique_ptr<Command> command_;
  Options options_;
  CommonOptions common_;
};

}  // namespace
}  // namespace leanset::cli

int main(int argc, char** argv) {
  // Slurm's warning of the time limit must not kill a run that has no checkpoint to save.
  std::signal(SIGUSR1, SIG_IGN);
  leanset::cli::Invocation invocation;
  std::exception_ptr refusal;
  try {
    if (const auto text = invocation.parse({argv + 1, argv + argc})) {
      leanset::cli::print(stdout, *text);
      return leanset::exit_done;
    }
  } catch (...) {
    // Inside the session, all ranks' refusals become one message.
    refusal = std::current_exception();
  }
  return leanset::run_session([&](const leanset::Communicator& world) {
    if (refusal) std::rethrow_exception(refusal);
    return invocation.run(world);
  });
}
