#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/file_clash.hpp"
#include "cli/options/arguments.hpp"
#include "cli/options/option.hpp"
#include "leanset/context.hpp"
#include "leanset/report.hpp"
#include "leanset/results.hpp"
#include "leanset/table.hpp"

namespace leanset::cli {

/// The options that a command gets without declaring them.
struct CommonOptions {
  /// --threads, -o and --overwrite are set here.
  Context context;
  std::string html;
  FigureOptions figures;
  bool json = false;
  bool details = false;
  std::uint64_t seed = 1;
  bool quiet = false;
  /// Every file that the command reads, its job file included.
  std::vector<NamedFile> inputs;
  /// If set, it takes the text that would be printed.
  TextSink printer;
  /// The caller hands rows back from the results, so they need no export.
  bool returns_rows = false;
  /// For ApplyOptions::filter.
  std::function<Table(const Table&)> export_filter;
};

/// The options of one of the library's workflows, and the call to it.
class Command {
 public:
  struct Traits {
    /// It takes --seed.
    bool seeded = true;
    /// It takes -o.
    bool saves_results = true;
    /// It takes --details, --html and --json.
    bool shows_results = true;
    /// One thread of one rank does the work, so it takes no --threads.
    bool root_only = false;
    /// With -o it keeps a checkpoint, so a signal only asks it to stop.
    bool resumable = false;
    /// Its figures may be learning curves, so it takes --draw-fits.
    bool draws_curves = false;
  };

  virtual ~Command() = default;
  virtual About about() const = 0;
  virtual Traits traits() const { return {}; }
  virtual void declare(Options& options) = 0;
  /// Called once the options are set, and before they are written down as the job.
  virtual void complete_options() {}
  /// Runs on every rank, unless it is for the root only. Returns the results to show, if any.
  virtual std::optional<Results> run(const CommonOptions& common) = 0;

  /// Its own options, then the common ones that it takes.
  Options all_options(CommonOptions& common);
  /// Checks the outputs, runs, and shows the results. All ranks of `world` call it, and they must
  /// be those of the context, if it has any.
  std::optional<Results> run_and_show(const Options& options, CommonOptions& common,
                                      const Communicator& world);
};

}  // namespace leanset::cli
