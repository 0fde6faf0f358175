#include "leanset/curve/measure.hpp"

#include <algorithm>

#include "curve/draw.hpp"
#include "curve/test_model.hpp"
#include "leanset/base/names.hpp"
#include "leanset/parallel/work_queue.hpp"

namespace leanset {
namespace {

struct Trial {
  std::int64_t size;
  std::size_t place;  ///< of the size, in the curve
  std::size_t repeat;
};

/// Returns the trial's part of each of `trial_grids`, end to end. Its random stream depends on the
/// seed, the size and the repeat alone, so no other trial, and no rank count, can change it.
std::vector<Weight> run_trial(const Pool& pool, const Classifier& classifier,
                              const CurveOptions& options, const Trial& trial) {
  Random random(options.seed, trial.size, trial.repeat);
  std::optional<ClassId> grown;
  if (!options.grow.empty()) grown = find_name(pool.table.classes, options.grow);

  const Draw draw = draw_sample(pool, trial.size, options.sampling, grown, random);
  const auto rebalanced = rebalance(pool.table, draw.sample, options.rebalance, random);
  const auto model =
      classifier.train(Communicator(), rebalanced ? *rebalanced : draw.sample, random.bits());
  const Confusions confusions = test_model(*model, pool, draw.sample);

  std::vector<Weight> result = draw.tickets_by_class;
  result.insert(result.end(), confusions.all.values.begin(), confusions.all.values.end());
  result.insert(result.end(), confusions.novel.values.begin(), confusions.novel.values.end());
  return result;
}

/// The largest first: they cost most, and the small ones then fill the gaps between ranks.
std::vector<Trial> missing_trials(const Curve& curve) {
  std::vector<Trial> trials;
  for (std::size_t place = curve.sizes.size(); place-- > 0;) {
    for (std::size_t repeat = 0; repeat < curve.repeats(); ++repeat) {
      if (!curve.is_measured(place, repeat)) trials.push_back({curve.sizes[place], place, repeat});
    }
  }
  return trials;
}

}  // namespace

bool measure_curve(const Communicator& comm, const Pool& pool, const CurveOptions& options,
                   Curve& curve, const TrialHooks& hooks) {
  const std::vector<Trial> trials = comm.broadcast(missing_trials(curve));
  const auto classifier = make_classifier(comm, pool.table, pool.test(), options.classifier);

  // Only for showing progress: training grows with the sample, and testing does not.
  const auto cost = [&](const Trial& trial) { return trial.size + pool.test().rows() / 4.0; };
  double total_cost = 0;
  for (const Trial& trial : trials) total_cost += cost(trial);
  double cost_so_far = 0;

  const auto compute = [&](std::size_t item) {
    return run_trial(pool, *classifier, options, trials[item]);
  };
  const auto collect = [&](std::size_t item, std::span<const Weight> result) {
    for (const auto grid : trial_grids) {
      const auto cells = (curve.*grid).slice(trials[item].place, trials[item].repeat);
      std::ranges::copy(result.first(cells.size()), cells.begin());
      result = result.subspan(cells.size());
    }
    cost_so_far += cost(trials[item]);
    hooks.measured(cost_so_far / total_cost);
  };
  return run_errands(comm, {trials.size(), compute, collect, hooks.should_stop});
}

}  // namespace leanset
