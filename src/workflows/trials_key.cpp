#include "workflows/trials_key.hpp"

#include <fmt/format.h>

#include "workflows/checkpoint.hpp"

namespace leanset {
namespace {

/// It rises whenever a change to the drawing or the testing changes a trial's result.
constexpr int trials_version = 1;

/// The key as leanset 0.1 wrote it into archives, with every learner's options. It cannot be
/// migrated when an archive is loaded, since only the data gives the fingerprint.
std::string key_of_release_0_1(std::uint64_t data, const CurveOptions& options) {
  LearnerIdentity learner = options.learner->identity();
  if (learner.version != 1 || trials_version != 1) return {};
  learner.options.insert(
      {{"neighbours", "1"}, {"trees", "100"}, {"cost", "1"}, {"discretize", "sample"}});
  std::string text = fmt::format("command = \"\"\nclassifier = {:?}\n", learner.name);
  for (const char* number : {"neighbours", "trees", "max-depth", "cost", "gamma"}) {
    if (!learner.options.contains(number)) continue;
    text += fmt::format("{} = {}\n", number, learner.options[number]);
  }
  text +=
      fmt::format("discretize = {:?}\nsampling = {:?}\nrebalance = {:?}\n",
                  learner.options["discretize"], sampling_names[static_cast<int>(options.sampling)],
                  rebalance_names[static_cast<int>(options.rebalance)]);
  if (!options.grow.empty()) text += fmt::format("grow = {:?}\n", options.grow);
  return run_key(fmt::format("{} {} {}", data, options.seed, text));
}

}  // namespace

std::string trials_key(std::uint64_t data, const CurveOptions& options) {
  return run_key(fmt::format("{} {} trials version {} {} {} {}\n{}", data, options.seed,
                             trials_version, sampling_names[static_cast<int>(options.sampling)],
                             rebalance_names[static_cast<int>(options.rebalance)], options.grow,
                             describe(options.learner->identity())));
}

bool has_same_trials(const Results& earlier, std::uint64_t data, const CurveOptions& options) {
  const std::string& key = earlier.get<Curve>().trials_key;
  if (key.empty()) return false;
  return key == trials_key(data, options) || key == key_of_release_0_1(data, options);
}

}  // namespace leanset
