#include "leanset/curve/measure.hpp"

#include <algorithm>

#include "curve/draw.hpp"
#include "curve/test_model.hpp"
#include "leanset/parallel/work_queue.hpp"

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

/// A trial's part of each of `trial_grids`, end to end, as it travels to the root.
using Result = std::vector<Weight>;

Result pack(Result training_counts, const Confusions& confusions) {
  for (const Grid<Weight>* grid : {&confusions.all, &confusions.novel}) {
    training_counts.insert(training_counts.end(), grid->values.begin(), grid->values.end());
  }
  return training_counts;
}

void enter(Curve& curve, const Trial& trial, std::span<const Weight> result) {
  for (const auto grid : trial_grids) {
    const auto cells = (curve.*grid).slice(trial.place, trial.repeat);
    std::ranges::copy(result.first(cells.size()), cells.begin());
    result = result.subspan(cells.size());
  }
}

/// Draw, train, test. The random stream depends on the seed, the size and the repeat alone, so no
/// other trial, and no rank count, can change the result.
Result run_trial(const Pool& pool, const Classifier& classifier, const CurveOptions& options,
                 const Trial& trial) {
  Random random(options.seed, trial.size, trial.repeat);
  const Draw draw = draw_sample(pool, trial.size, options, random);
  const auto rebalanced = rebalance(pool.table, draw.sample, options.rebalance, random);
  const Sample& sample = rebalanced ? *rebalanced : draw.sample;
  const auto model = classifier.train(Communicator(), sample, random.bits());
  return pack(draw.tickets_by_class, test_model(*model, pool, draw.sample));
}

}  // namespace

bool measure_curve(const Communicator& comm, const Pool& pool, const CurveOptions& options,
                   Curve& curve, const TrialHooks& hooks) {
  const std::vector<Trial> trials = comm.broadcast(missing_trials(curve));
  const auto classifier = make_classifier(comm, pool.table, pool.test(), options.classifier);
  double total_cost = 0;
  double cost_so_far = 0;
  for (const Trial& trial : trials) total_cost += cost_of(trial, pool);

  const auto compute = [&](std::size_t item) {
    return run_trial(pool, *classifier, options, trials[item]);
  };
  const auto collect = [&](std::size_t item, std::span<const Weight> result) {
    enter(curve, trials[item], result);
    cost_so_far += cost_of(trials[item], pool);
    hooks.measured(cost_so_far / total_cost);
  };
  return run_errands(comm, {trials.size(), compute, collect, hooks.should_stop});
}

}  // namespace leanset
