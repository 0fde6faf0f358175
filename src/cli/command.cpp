#include "cli/command.hpp"

#include <algorithm>
#include <iterator>

#include "cli/outputs.hpp"
#include "parallel/communicator.hpp"

namespace leanset::cli {

Options Command::all_options(CommonOptions& common) {
  const Rules no_result{.in_job = false};
  const Rules output{.file = File::written, .in_job = false};
  Options options;
  declare(options);
  if (traits().seeded) options.add("--seed N", &common.seed, "the seed of all random choices");
  if (traits().saves_results) {
    options.add("-o,--output FILE", &common.context.archive,
                "write the results to this HDF5 archive", output);
  }
  if (traits().shows_results) {
    options.add("--details", &common.details, "print the full tables after the short answer",
                no_result);
    options.add("--html FILE", &common.html, "write the results as a page with figures", output);
    options.add("--json", &common.json, "print the results as JSON", no_result);
  }
  if (traits().draws_curves) {
    options.add("--draw-fits", &common.figures.draw_fits,
                "draw the two power-law fits beside the forecast", no_result);
  }
  if (!traits().root_only) {
    options.add("--threads N", &common.context.threads, "without a launcher, the threads to use",
                {.in_job = false, .if_absent = "all the cores allowed"});
  }
  options.add("--overwrite", &common.context.overwrite, "replace outputs that exist", no_result);
  options.add("--quiet", &common.quiet, "show no notes and no progress", no_result);
  return options;
}

std::optional<Results> Command::run_and_show(const Options& options, CommonOptions& common,
                                             const Communicator& world) {
  Context& context = common.context;
  if (traits().root_only) {
    if (!world.is_root()) return std::nullopt;
    context.ranks = nullptr;
  }
  if (world.is_root()) {
    std::ranges::copy(input_files(options, common), std::back_inserter(common.inputs));
    check_outputs(options, common);
  }
  if (context.ranks && context.threads > 1 && context.note) {
    context.note(context.spelling("threads") +
                 " is not used: under a launcher, each rank keeps one core busy");
  }
  std::optional<Results> results = run(common);
  if (results && world.is_root()) show(*results, options, common);
  return results;
}

}  // namespace leanset::cli
