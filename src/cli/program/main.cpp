#include <fmt/format.h>

#include <csignal>
#include <exception>
#include <functional>

#include "base/names.hpp"
#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/options/arguments.hpp"
#include "cli/options/job_file.hpp"
#include "cli/outputs.hpp"
#include "cli/program/session.hpp"
#include "leanset/error.hpp"
#include "leanset/results.hpp"
#include "parallel/agreement.hpp"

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
      common_.inputs.push_back({"the job file", path});
      if (name == about_run().name) throw UsageError(path + " cannot run another job file");
    }
    command_ = find_command(name);
    const About about = command_->about();
    options_ = command_->all_options(common_);
    const std::optional<Settings> given = parse_arguments(about, options_, arguments);
    if (!given) return command_help(about, options_);
    assign(options_, job ? job->settings(options_, *given) : *given);
    command_->complete_options();
    return std::nullopt;
  }

  bool is_resumable() const {
    return command_->traits().resumable && !common_.context.archive.empty();
  }

  void run(const Session& session, const Communicator& world) {
    Context& context = common_.context;
    context.job = job_text(command_->about().name, options_);
    require_agreement(world, context.job, "the job");
    if (world.is_root() && !common_.quiet) show_on_console(context, standard_error());
    context.spelling = flag_spelling;
    context.should_stop = session.should_stop;
    context.ranks = session.ranks;
    command_->run_and_show(options_, common_, world);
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
  using namespace leanset::cli;
  Invocation invocation;
  std::exception_ptr refusal;
  try {
    if (const auto text = invocation.parse({argv + 1, argv + argc})) {
      print(stdout, *text);
      return exit_done;
    }
  } catch (...) {
    // Inside the session, all ranks' refusals become one message.
    refusal = std::current_exception();
  }
  const bool is_resumable = !refusal && invocation.is_resumable();
  return run_session(is_resumable, [&](const Session& session, const leanset::Communicator& world) {
    if (refusal) std::rethrow_exception(refusal);
    invocation.run(session, world);
  });
}
