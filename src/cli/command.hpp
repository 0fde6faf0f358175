#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "leanset/parallel/communicator.hpp"
#include "leanset/parallel/monitor.hpp"

namespace leanset::cli {

/// One option. The parser, `--help`, job files and the archive's `job` all come from this.
struct Option {
  /// "--repeats", "-o,--output", or a bare word for the positional argument: "data".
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
};
using Options = std::vector<Option>;

struct Context {
  const Communicator& comm;
  Monitor& monitor;
  /// TOML that repeats this run.
  std::string job;
};

class Command {
 public:
  struct About {
    std::string name;
    std::string summary;
    std::string example;
  };

  virtual ~Command() = default;
  virtual About about() const = 0;
  virtual void declare(Options& options) = 0;
  /// Runs on every rank, and returns the exit status.
  virtual int run(Context& context) = 0;
};

std::vector<std::unique_ptr<Command>> all_commands();

}  // namespace leanset::cli
