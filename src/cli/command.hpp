#pragma once

#include <cstdint>
#include <cstdio>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "leanset/archive/group.hpp"
#include "leanset/parallel/communicator.hpp"
#include "leanset/parallel/monitor.hpp"

namespace leanset::cli {

/// One option. The parser, `--help`, job files and the archive's `job` all come from this.
struct Option {
  /// "--repeats", "-o,--output", or a bare word for a positional argument: "data".
  std::string names;
  /// What `--help` calls the value: "N", "FILE".
  std::string value_name;
  std::string help;
  /// Its value before parsing is the default. A bool is a flag.
  std::variant<bool*, int*, std::int64_t*, std::uint64_t*, double*, std::string*,
               std::optional<int>*, std::optional<std::int64_t>*, std::optional<double>*,
               std::vector<std::string>*, std::vector<int>*>
      target;
  std::vector<std::string> choices;
  std::optional<double> at_least;
  bool required = false;
  /// Lists split at commas, but not lists of files.
  bool is_path = false;
  /// A file to write, or "-". It is checked before the command runs.
  bool is_output = false;
  /// False for an option that changes no result, which the archive's `job` leaves out.
  bool in_job = true;
};
using Options = std::vector<Option>;

/// The options that a command gets without declaring them.
struct CommonOptions {
  std::string archive;
  std::string html;
  bool json = false;
  std::uint64_t seed = 1;
  bool overwrite = false;
  bool quiet = false;
};

struct Context {
  const Communicator& comm;
  /// Its notes and progress are shown from the root alone.
  Monitor& monitor;
  /// TOML that repeats this run.
  std::string job;
  CommonOptions common;
  /// Standard error if an export takes standard output.
  std::FILE* summary_stream = stdout;
};

/// Adds the root's attributes and /timing to the root rank's results, saves the archive if one was
/// asked for, and prints the summary or JSON. All ranks call it together.
void publish(Context& context, Group results);

class Command {
 public:
  struct About {
    std::string name;
    std::string summary;
    /// A whole command line: "leanset curve flows.csv -o curve.h5".
    std::string example;
    /// It ends in `publish`, so it takes -o, --json and --html.
    bool publishes = true;
    /// It takes --seed.
    bool seeded = true;
    /// Under a launcher the root runs it alone, with a communicator of one.
    bool root_only = false;
  };

  virtual ~Command() = default;
  virtual About about() const = 0;
  virtual void declare(Options& options) = 0;
  /// Runs on every rank, and returns the exit status.
  virtual int run(Context& context) = 0;
};

std::vector<std::unique_ptr<Command>> all_commands();

}  // namespace leanset::cli
