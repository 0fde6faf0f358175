#include "reduce/compare.hpp"

#include <fmt/format.h>

#include <numeric>
#include <optional>
#include <utility>

#include "classify/evaluation.hpp"
#include "classify/metrics.hpp"
#include "reduce/assessment.hpp"
#include "reduce/exemplars.hpp"
#include "reduce/one_r.hpp"
#include "reduce/search.hpp"
#include "table/distinct.hpp"

namespace leanset {
namespace {

using Method = ReductionMethod;

std::vector<Configuration> plan(const ComparisonPlan& options) {
  std::vector<Configuration> planned{{"no reduction", Method::none}};
  for (const int k : options.bins) planned.push_back({fmt::format("HDR k={}", k), Method::hdr, k});
  planned.push_back({fmt::format("random, as k={}", options.bins.back()), Method::random_sample});
  planned.push_back({"OneR + AP", Method::one_r_exemplars});
  planned.push_back({"auto for " + options.learners.front()->identity().name, Method::automatic});
  planned.push_back({"random, as auto", Method::random_sample});
  return planned;
}

template <class T>
struct Timed {
  T value;
  double seconds;
};

/// Until the slowest rank is done.
auto timed(const Communicator& comm, auto work) {
  comm.barrier();
  const double start = seconds_now();
  auto value = work();
  comm.barrier();
  return Timed<decltype(value)>{std::move(value), seconds_now() - start};
}

/// The reductions of one set of rows. They share a ranking, but each one's time includes it, and
/// the search for distinct rows, as if it had run alone.
class Reducer {
 public:
  Reducer(const Communicator& comm, Timed<Shard> distinct, const ComparisonPlan& options)
      : comm_(comm), distinct_(std::move(distinct)), options_(options) {}

  Timed<Reduction> by_hdr(int bins) {
    HdrOptions settings = options_.hdr;
    settings.bins = bins;
    return after_ranking([&](const Ranking& ranking) {
      return hdr(comm_, distinct_.value, ranking, settings, silent_);
    });
  }

  Timed<Reduction> by_search(const Shard& input, const Monitor& monitor) {
    Monitor notes_only;
    notes_only.note = monitor.note;
    SearchOptions search{.learner = options_.learners.front(), .split_by = options_.split_by};
    search.start.thinning.seed = options_.seed;
    return after_ranking([&](const Ranking& ranking) {
      return reduce_automatically(comm_, distinct_.value, input, ranking, search, notes_only)
          .reduction;
    });
  }

  Timed<ExemplarReduction> by_exemplars(const Table& whole, std::size_t features,
                                        std::int64_t rows) const {
    auto result = timed(
        comm_, [&] { return reduce_by_exemplars(comm_, whole, {features, rows, options_.seed}); });
    result.seconds += distinct_.seconds;
    if (!options_.hdr.weights) result.value.table.weights = {};
    return result;
  }

 private:
  Timed<Reduction> after_ranking(const std::function<Reduction(const Ranking&)>& reduce) {
    if (!ranking_) {
      ranking_ = timed(
          comm_, [&] { return rank_features(comm_, distinct_.value, options_.ranking, silent_); });
    }
    auto result = timed(comm_, [&] { return reduce(ranking_->value); });
    result.seconds += distinct_.seconds + ranking_->seconds;
    return result;
  }

  const Communicator& comm_;
  Timed<Shard> distinct_;
  const ComparisonPlan& options_;
  std::optional<Timed<Ranking>> ranking_;
  Monitor silent_;
};

/// What a configuration trains and tests on.
struct Reduced {
  WholeSplit split;
  std::int64_t rows = 0;
  double seconds = 0;
};

/// `match` is the configuration whose size OneR + AP or a random sample is to have.
Reduced reduce_as(const Communicator& comm, const Configuration& planned,
                  const Configuration& match, const ComparedRows& rows, Reducer& reducer,
                  std::uint64_t seed, const Monitor& monitor) {
  if (planned.method == Method::none) {
    return {{rows.training, rows.test}, comm.sum(rows.input.table.rows())};
  }
  if (planned.method == Method::random_sample) {
    const auto sample = timed(comm, [&] {
      return take_rows(rows.training, stratified_sample(rows.training, match.rows, seed));
    });
    const Table& table = sample.value;
    return {{table, rows.test},
            std::reduce(table.weights.begin(), table.weights.end()),
            sample.seconds};
  }
  if (planned.method == Method::one_r_exemplars) {
    const auto [kept, seconds] = reducer.by_exemplars(rows.training, match.features, match.rows);
    const Shard test = shard_of(comm, take_features(rows.test, kept.features));
    return {{kept.table, whole_distinct_rows(comm, test)},
            static_cast<std::int64_t>(kept.table.rows()),
            seconds};
  }
  const auto [reduction, seconds] = planned.method == Method::automatic
                                        ? reducer.by_search(rows.input, monitor)
                                        : reducer.by_hdr(planned.bins);
  return {reduced_split(comm, reduction, shard_of(comm, rows.test)),
          comm.sum(reduction.rows.table.rows()), seconds};
}

/// `count` of the rows, evenly spaced, so that a file sorted by class keeps its mix.
Shard spaced_rows(const Communicator& comm, const Shard& shard, std::uint64_t count) {
  const std::uint64_t total = comm.sum(shard.table.rows());
  std::vector<Row> taken;
  Row row = 0;
  for (const Run& run : shard.runs) {
    for (std::uint64_t position = run.first; position < run.end(); ++position, ++row) {
      if (static_cast<__uint128_t>(position) * count % total < count) taken.push_back(row);
    }
  }
  return take_rows(comm, shard, taken);
}

/// The seconds of HDR at each k, then of OneR + AP.
std::vector<double> time_volume(const Communicator& comm, const Shard& input, std::int64_t volume,
                                const ComparisonPlan& options) {
  const Shard part = spaced_rows(comm, input, volume);
  const auto distinct = timed(comm, [&] { return distinct_rows(comm, part); });
  Reducer reducer(comm, distinct, options);
  std::vector<double> seconds;
  seconds.reserve(options.bins.size() + 1);
  Timed<Reduction> last{};
  for (const int bins : options.bins) seconds.push_back((last = reducer.by_hdr(bins)).seconds);
  const std::int64_t rows = comm.sum(last.value.rows.table.rows());
  const Table whole = replicate(comm, distinct.value);
  seconds.push_back(reducer.by_exemplars(whole, last.value.columns.size(), rows).seconds);
  return seconds;
}

Comparison begin_comparison(const ComparedRows& rows, const ComparisonPlan& options) {
  Comparison comparison{rows.test.classes, rows.training.has_normal_class,
                        distinct_names(options.learners)};
  comparison.further_normal_classes = rows.training.further_normal_classes;
  comparison.confusion = Grid<SparseConfusion>({0, options.learners.size()});
  comparison.training_seconds = Grid<double>({0, options.learners.size()});
  comparison.classification_seconds = comparison.training_seconds;
  return comparison;
}

void add_configuration(const Communicator& comm, Configuration configuration,
                       const Reduced& reduced, const ComparisonPlan& options,
                       Comparison& comparison, LearnerFailures* failures) {
  const auto& [training, test] = reduced.split;
  configuration.rows = reduced.rows;
  configuration.features = std::ssize(training.features);
  configuration.reduction_seconds = reduced.seconds;
  comparison.configurations.push_back(std::move(configuration));
  const Evaluations results =
      evaluate_each(comm, training, test, options.learners, options.seed, {}, nullptr, failures);
  for (const std::string& name : distinct_names(options.learners)) {
    const auto result = std::ranges::find(results, name, &Evaluation::classifier);
    const bool ran = result != results.end();
    comparison.confusion.values.push_back(ran ? to_sparse(result->confusion.values)
                                              : SparseConfusion());
    comparison.training_seconds.values.push_back(ran ? result->training_seconds : NAN);
    comparison.classification_seconds.values.push_back(ran ? result->classification_seconds : NAN);
  }
  ++comparison.confusion.shape[0];
  ++comparison.training_seconds.shape[0];
  ++comparison.classification_seconds.shape[0];
}

void add_volume(std::int64_t volume, const std::vector<double>& seconds, Comparison& comparison) {
  if (comparison.volumes.empty()) {
    for (const Configuration& done : comparison.configurations) {
      if (done.method == Method::hdr || done.method == Method::one_r_exemplars)
        comparison.timed.push_back(done.name);
    }
  }
  comparison.volumes.push_back(volume);
  Grid<double>& grid = comparison.volume_seconds;
  grid.shape = {comparison.volumes.size(), seconds.size()};
  grid.values.insert(grid.values.end(), seconds.begin(), seconds.end());
}

/// The size of the root's latest HDR or search: only the root has what an earlier run finished.
Configuration size_to_match(const Communicator& comm, const Comparison& comparison) {
  std::vector<std::int64_t> size(2);
  for (const Configuration& done : comparison.configurations) {
    if (done.method == Method::hdr || done.method == Method::automatic)
      size = {done.rows, done.features};
  }
  size = comm.broadcast(size);
  return {.rows = size[0], .features = size[1]};
}

}  // namespace

ComparedRows prepare_comparison(const Communicator& comm, Shard training, Shard test) {
  const auto [distinct, seconds] = timed(comm, [&] { return distinct_rows(comm, training); });
  return {std::move(training), distinct, seconds, replicate(comm, distinct),
          whole_distinct_rows(comm, std::move(test))};
}

void compare(const Communicator& comm, const ComparedRows& rows, const ComparisonPlan& options,
             Comparison& comparison, const std::function<void()>& finished_one, Monitor& monitor,
             LearnerFailures* failures) {
  const std::vector<Configuration> planned = plan(options);
  const std::size_t steps = planned.size() + options.volumes.size();
  const std::size_t done =
      comm.all_gather_one(comparison.configurations.size() + comparison.volumes.size()).front();
  if (comparison.configurations.empty()) comparison = begin_comparison(rows, options);
  comparison.one_r = one_r_scores(comm, rows.training);

  Reducer reducer(comm, {rows.distinct, rows.distinct_seconds}, options);
  for (std::size_t step = done; step < steps; ++step) {
    monitor.progress("comparing", static_cast<double>(step) / static_cast<double>(steps));
    if (step < planned.size()) {
      const Configuration match = size_to_match(comm, comparison);
      const Reduced reduced =
          reduce_as(comm, planned[step], match, rows, reducer, options.seed, monitor);
      add_configuration(comm, planned[step], reduced, options, comparison, failures);
    } else {
      const std::int64_t volume = options.volumes[step - planned.size()];
      add_volume(volume, time_volume(comm, rows.input, volume, options), comparison);
    }
    finished_one();
  }
}

}  // namespace leanset
