#pragma once

#include <cstdint>
#include <cstdio>
#include <string>

#include "cli/options/arguments.hpp"
#include "cli/options/option.hpp"
#include "leanset/parallel/communicator.hpp"
#include "leanset/parallel/monitor.hpp"
#include "leanset/parallel/session.hpp"

namespace leanset::cli {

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

class Command {
 public:
  struct Traits {
    /// It takes --seed.
    bool seeded = true;
    /// It takes -o.
    bool saves_results = true;
    /// It takes --html and --json.
    bool shows_results = true;
    /// Under a launcher the root runs it alone, with a communicator of one.
    bool root_only = false;
  };

  virtual ~Command() = default;
  virtual About about() const = 0;
  virtual Traits traits() const { return {}; }
  virtual void declare(Options& options) = 0;
  /// Runs on every rank.
  virtual ExitStatus run(Context& context) = 0;

  /// Its own options, then the common ones that it takes.
  Options all_options(CommonOptions& common);
};

}  // namespace leanset::cli
