#include "curve/measure.hpp"

#include <algorithm>

#include "curve/draw.hpp"
#include "curve/test_model.hpp"
#include "parallel/map.hpp"

namespace leanset {
namespace {

struct Trial {
  std::int64_t size;
  std::size_t place;  ///< of the size, in the curve
  std::size_t repeat;
};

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

/// Only for showing progress: training grows with the sample, and testing does not.
double cost_of(const Trial& trial, const Pool& pool) {
  return trial.size + pool.test().rows() / 4.0;
}

struct TrialResult {
  std::vector<Weight> training_counts;
  Grid<Weight> confusion;
  Grid<Weight> novel_confusion;

  auto fields() { return std::tie(training_counts, confusion, novel_confusion); }
};

void enter(Curve& curve, const Trial& trial, const TrialResult& result) {
  const auto copy = [&](const std::vector<Weight>& cells, Grid<Weight>& grid) {
    std::ranges::copy(cells, grid.slice(trial.place, trial.repeat).begin());
  };
  copy(result.training_counts, curve.training_counts);
  copy(result.confusion.values, curve.confusion);
  copy(result.novel_confusion.values, curve.novel_confusion);
}

/// The pool's tables as the learner has prepared them, once for all trials.
struct PreparedPool {
  std::shared_ptr<const PreparedTable> training;
  std::shared_ptr<const PreparedTable> test;
};

/// Draw, train, test. The random stream depends on the seed, the size and the repeat alone, so no
/// other trial, and no rank count, can change the result.
TrialResult run_trial(const Pool& pool, const PreparedPool& prepared, const CurveOptions& options,
                      const Trial& trial) {
  Random random(options.seed, trial.size, trial.repeat);
  const Draw draw = draw_sample(pool, trial.size, options, random);
  const auto rebalanced = rebalance(pool.table, draw.sample, options.rebalance, random);
  const Sample& sample = rebalanced ? *rebalanced : draw.sample;
  const Communicator alone;
  const auto model = options.learner->train(alone, prepared.training, sample, random.bits());
  Confusions confusions = test_model(*model->bind(alone, *prepared.test), pool, draw.sample);
  return {draw.units_by_class, std::move(confusions.all), std::move(confusions.novel)};
}

}  // namespace

void measure_curve(const Communicator& comm, const Pool& pool, const CurveOptions& options,
                   Curve& curve, const TrialHooks& hooks) {
  const std::vector<Trial> trials = comm.broadcast(missing_trials(curve));
  PreparedPool prepared{options.learner->prepare(comm, pool.table)};
  prepared.test = pool.fixed_test ? options.learner->prepare(comm, pool.test()) : prepared.training;
  double total_cost = 0;
  double cost_so_far = 0;
  for (const Trial& trial : trials) total_cost += cost_of(trial, pool);

  const auto compute = [&](std::size_t item) {
    return run_trial(pool, prepared, options, trials[item]);
  };
  const auto collect = [&](std::size_t item, const TrialResult& result) {
    enter(curve, trials[item], result);
    cost_so_far += cost_of(trials[item], pool);
    hooks.measured(cost_so_far / total_cost);
  };
  parallel_map(comm, trials.size(), compute, Collector<TrialResult>{collect, hooks.poll});
}

}  // namespace leanset
