#include <fmt/format.h>

#include "cli/commands.hpp"
#include "cli/method_options.hpp"
#include "cli/publish.hpp"
#include "leanset/archive/file.hpp"
#include "leanset/archive/results.hpp"
#include "leanset/base/error.hpp"
#include "leanset/curve/measure.hpp"
#include "leanset/io/sheet.hpp"

namespace leanset::cli {
namespace {

class ForecastCommand : public Command {
 public:
  About about() const override {
    return {.name = "forecast",
            .summary = "fit and forecast a learning curve without measuring it again",
            .example = "leanset forecast curve.h5 --target R2L=0.7"};
  }
  Traits traits() const override { return {.seeded = false, .root_only = true}; }

  void declare(Options& options) override {
    options.add("curve FILE", &path_,
                "an archive of `curve`, or a CSV file with the columns size and score, and "
                "optionally series, train_count and test_count",
                {.required = true, .file = File::read});
    declare_fitting(options, metric_, fit_);
  }

  ExitStatus run(Context& context) override {
    Results results;
    if (is_hdf5(path_)) {
      results = from_tree(load_archive(path_));
      results.analysis = analyse(stored_points(results), fit_);
    } else {
      results.analysis = analyse(scores_alone(sheet_points(read_sheet(context.comm, path_))), fit_);
    }
    publish(context, std::move(results));
    return exit_done;
  }

 private:
  Points stored_points(const Results& stored) const {
    if (const auto& curve = stored.curve) {
      if (count_measured_trials(*curve) < curve->sizes.size() * curve->repeats()) {
        throw Error(fmt::format("{} is a checkpoint; run its command again to finish it", path_));
      }
      return curve_points(*curve, metric_);
    }
    if (stored.analysis) return scores_alone(stored.analysis->points);
    throw Error(fmt::format("{} holds no learning curve; `leanset curve` measures one", path_));
  }

  Points scores_alone(Points points) const {
    if (metric_ == Metric()) return points;
    throw UsageError(fmt::format(
        "--metric and --prevalence need confusion matrices, and {} has only scores", path_));
  }

  std::string path_;
  Metric metric_;
  FitOptions fit_;
};

}  // namespace

std::unique_ptr<Command> forecast_command() {
  return std::make_unique<ForecastCommand>();
}

}  // namespace leanset::cli
