#include <fmt/format.h>

#include "cli/commands.hpp"
#include "cli/fit_options.hpp"
#include "leanset/archive/curve.hpp"
#include "leanset/archive/file.hpp"
#include "leanset/base/error.hpp"
#include "leanset/curve/measure.hpp"
#include "leanset/io/sheet.hpp"

namespace leanset::cli {
namespace {

class ForecastCommand final : public Command {
 public:
  About about() const override {
    return {.name = "forecast",
            .summary = "fit and forecast a learning curve without measuring it again",
            .example = "leanset forecast curve.h5 --target R2L=0.7",
            .seeded = false,
            .root_only = true};
  }

  void declare(Options& options) override {
    options.push_back({.names = "curve",
                       .value_name = "FILE",
                       .help = "an archive of `curve`, or a CSV file with the columns size and "
                               "score, and optionally series, train_count and test_count",
                       .target = &path_,
                       .required = true,
                       .is_path = true});
    fitting_.declare(options);
  }

  int run(Context& context) override {
    Group results;
    if (is_hdf5(path_)) {
      from_archive(load_archive(path_), results);
    } else {
      from_points(sheet_points(read_sheet(context.comm, path_)), results);
    }
    publish(context, std::move(results));
    return 0;
  }

 private:
  void from_archive(const Group& archive, Group& results) const {
    for (const char* about_the_data : {"data", "test_data", "protocol", "overlap"}) {
      if (const Group* group = archive.find_group(about_the_data)) results.groups.push_back(*group);
    }
    if (archive.find_group("curve") != nullptr) {
      fitting_.store_results(results, finished_curve(archive));
    } else if (archive.find_group("points") != nullptr) {
      from_points(load<Points>(archive), results);
    } else {
      throw Error(fmt::format("{} holds no learning curve; `leanset curve` measures one", path_));
    }
  }

  Curve finished_curve(const Group& archive) const {
    Curve curve = load<Curve>(archive);
    if (count_measured_trials(curve) < curve.sizes.size() * curve.repeats()) {
      throw Error(fmt::format("{} is a checkpoint; run its command again to finish it", path_));
    }
    return curve;
  }

  void from_points(const Points& points, Group& results) const {
    if (fitting_.metric != Metric()) {
      throw UsageError(fmt::format(
          "--metric and --prevalence need confusion matrices, and {} has only scores", path_));
    }
    store_analysis(results, points, fitting_.fit);
  }

  std::string path_;
  Fitting fitting_;
};

}  // namespace

std::unique_ptr<Command> forecast_command() {
  return std::make_unique<ForecastCommand>();
}

}  // namespace leanset::cli
