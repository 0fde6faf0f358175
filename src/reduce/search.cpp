#include "reduce/search.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/count_text.hpp"
#include "base/option_name.hpp"
#include "leanset/error.hpp"
#include "reduce/class_features.hpp"
#include "reduce/row_folds.hpp"
#include "reduce/validation.hpp"

// A search in two stages. The first varies the features, k and the scale in turn, for the best
// score at any size. The second thins those rows by ever more, in an order that is fixed
// beforehand, and stops at the first step that fails. This is fixed-sequence testing: a small
// result that passes by luck is not reached unless every larger one has passed too.

namespace leanset {
namespace {

constexpr int coarser_bins[] = {5, 10};
/// Tried if the other bins lose too much. If several numbers were tried, one would pass by luck.
constexpr int finer_bins = 400;
/// Bins are compared, and rows condensed, on a sample of at most this size.
constexpr std::int64_t most_rows_to_compare = 250'000;

/// A candidate fails if a loss passes its limit by so many standard errors. With a dozen criteria
/// and no such room, noise alone would fail most candidates, and the seed would decide the size.
constexpr double usual_errors = 0.5;
/// A class that is kept whole has so few rows that only a clear loss counts.
constexpr double errors_of_whole_class = 2;

struct CondensingStep {
  double margin;
  /// Whether 1-NN may get some training rows wrong.
  bool is_tolerant;
  /// In place of `usual_errors`.
  double errors;
};
/// A wide margin leaves 1-NN's borders nearly where they were, so it takes evidence to refuse it.
/// With no margin the borders move, and it takes evidence to accept that.
constexpr CondensingStep condensing_steps[] = {
    {2, false, 2}, {1.5, false, 1.5}, {1.2, false, 1}, {1, false, -1}, {1, true, -2}};
/// The tolerances of condensing that are tried when the size is given.
constexpr double tolerances[] = {0, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 0.6};

double score_sum(const Candidate& candidate) {
  return candidate.quality.accuracy + candidate.quality.macro_f;
}

bool are_alike(const Candidate& one, const Candidate& other) {
  return one.feature_count == other.feature_count && one.options == other.options;
}

FeatureSets feature_sets(const Communicator& comm, const Table& shard, const Ranking& ranking) {
  FeatureSets sets{{FeatureSet::selected, selected_features(ranking)}};
  std::ranges::set_union(sets[FeatureSet::selected], features_of_each_class(comm, shard),
                         std::back_inserter(sets[FeatureSet::widened]));
  sets[FeatureSet::all].resize(shard.features.size());
  std::iota(sets[FeatureSet::all].begin(), sets[FeatureSet::all].end(), 0);
  return sets;
}

/// The candidates so far, and those that wait to be measured together.
class Trials {
 public:
  Trials(Validation& validation, Search& search, Monitor& monitor)
      : validation_(validation), search_(search), monitor_(monitor) {}

  const Candidate& operator[](std::size_t at) const { return search_.candidates[at]; }

  /// Queues a copy of `base` as `change` leaves it, unless that has been tried. Returns its place.
  std::size_t vary(Candidate base, auto change, double errors = usual_errors) {
    change(base);
    const auto same = std::ranges::find_if(
        search_.candidates, [&](const Candidate& other) { return are_alike(other, base); });
    if (same != search_.candidates.end()) return same - search_.candidates.begin();
    search_.candidates.push_back(std::move(base));
    queued_errors_.push_back(errors);
    return search_.candidates.size() - 1;
  }

  void measure(std::string_view task) {
    const auto queue = std::span(search_.candidates).last(queued_errors_.size());
    validation_.measure(queue, [&](double done) { monitor_.progress(task, done); });
    for (std::size_t at = 0; at < queue.size(); ++at) {
      queue[at].keeps_promise = std::ranges::none_of(
          queue[at].losses, [&](const Loss& loss) { return fails(loss, queued_errors_[at]); });
    }
    queued_errors_.clear();
  }

  /// The one that scores best among those that keep the promise, or else the nearest to it.
  std::size_t best() const {
    const auto merit = [&](const Candidate& one) {
      if (one.keeps_promise || search_.max_rows) return std::pair(true, score_sum(one));
      const Loss& worst = *std::ranges::max_element(one.losses, {}, &Loss::errors_past_limit);
      return std::pair(false, -worst.errors_past_limit());
    };
    return std::ranges::max_element(search_.candidates, {}, merit) - search_.candidates.begin();
  }

 private:
  bool fails(const Loss& loss, double errors) const {
    const bool is_whole = loss.criterion == Criterion::class_f &&
                          std::ranges::binary_search(search_.kept_whole, loss.class_name);
    return loss.exceeds(is_whole && errors > 0 ? errors_of_whole_class : errors);
  }

  Validation& validation_;
  Search& search_;
  Monitor& monitor_;
  std::vector<double> queued_errors_;
};

/// The features, k and scale that score best, found one after another. Size plays no part yet,
/// since the better the bins score, the more rows thinning can drop.
std::size_t find_bins(Trials& trials, const Candidate& start, const FeatureSets& sets,
                      const SearchOptions& options) {
  const auto use_features = [&](Candidate& next, FeatureSet set) {
    next.feature_set = set;
    next.feature_count = std::ssize(sets.at(set));
  };
  for (const auto& set : sets) {
    trials.vary(start, [&](Candidate& next) { use_features(next, set.first); });
  }
  trials.measure("choosing features");
  const Candidate base = trials[trials.best()];
  for (const int bins : coarser_bins) {
    if (options.search_bins) trials.vary(base, [&](Candidate& next) { next.options.bins = bins; });
  }
  if (options.search_scale) {
    trials.vary(base, [&](Candidate& next) { next.options.scale = Scale::linear; });
  }
  trials.measure("choosing bins");
  if (options.search_bins && !trials[trials.best()].keeps_promise) {
    trials.vary(start, [&](Candidate& next) {
      use_features(next, FeatureSet::all);
      next.options.bins = finer_bins;
    });
    trials.measure("trying finer bins");
  }
  const bool is_free = options.search_bins && options.search_scale && !options.max_rows;
  if (is_free && !trials[trials.best()].keeps_promise) {
    trials.vary(start, [&](Candidate& next) {
      use_features(next, FeatureSet::all);
      next.options.bins = HdrOptions::no_bins;
      next.options.originals = true;
      next.options.thinning.sample.reset();
    });
    trials.measure("trying no bins");
  }
  return trials.best();
}

bool may_condense(const SearchOptions& options) {
  return options.learner->abilities().uses_nearest_rows || options.start.thinning.condense;
}

Candidate condensed(Candidate base, bool drop_outvoted) {
  Thinning& thinning = base.options.thinning;
  thinning.condense = thinning.guard_rare = true;
  thinning.drop_outvoted = drop_outvoted;
  if (base.quality.rows > most_rows_to_compare) thinning.sample = most_rows_to_compare;
  return base;
}

std::vector<std::size_t> queue_condensing(Trials& trials, const Candidate& base, double max_loss) {
  // Errors on the training rows are a sure loss, so only what is allowed beyond the default is
  // spent on them. They are a share of each class, the normal one too, and must fit the FPR's
  // limit.
  const double beyond_default = std::max(0.0, max_loss - ReduceOptions::default_max_loss);
  const double tolerance = allowed_loss(Criterion::false_positive_rate, 0, beyond_default);
  std::vector<std::size_t> sequence;
  for (const CondensingStep& step : condensing_steps) {
    const auto change = [&](Candidate& next) {
      next.options.thinning.margin = step.margin;
      next.options.thinning.tolerance = step.is_tolerant ? tolerance : 0;
    };
    sequence.push_back(trials.vary(base, change, step.errors));
  }
  return sequence;
}

/// A half of the rows, a quarter, and so on.
std::vector<std::size_t> queue_samples(Trials& trials, const Candidate& base,
                                       std::int64_t fewest_rows) {
  std::vector<std::size_t> sequence;
  for (std::int64_t rows = base.quality.rows / 2; rows >= fewest_rows; rows /= 2) {
    sequence.push_back(
        trials.vary(base, [&](Candidate& next) { next.options.thinning.sample = rows; }));
  }
  return sequence;
}

/// Tries condensing with editing, condensing without it, and sampling, until one of them keeps the
/// promise at its first step. Returns that one's last step before a failure, or else `unthinned`.
std::size_t thin_within_promise(Trials& trials, std::size_t unthinned, std::int64_t fewest_rows,
                                const SearchOptions& options) {
  const Candidate base = trials[unthinned];
  std::size_t chosen = unthinned;
  const auto follow = [&](const std::vector<std::size_t>& sequence) {
    trials.measure("thinning");
    for (const std::size_t step : sequence) {
      if (!trials[step].keeps_promise) break;
      chosen = step;
    }
  };
  if (!base.keeps_promise) return unthinned;
  for (const bool drop_outvoted : {true, false}) {
    if (!may_condense(options) || chosen != unthinned) break;
    follow(queue_condensing(trials, condensed(base, drop_outvoted), options.promise.max_loss));
  }
  if (chosen == unthinned) follow(queue_samples(trials, base, fewest_rows));
  return chosen;
}

/// Measures every way to thin, since any may be the best that fits.
void thin_to_fit(Trials& trials, std::size_t unthinned, std::int64_t fewest_rows,
                 const SearchOptions& options) {
  const Candidate base = trials[unthinned];
  for (const bool drop_outvoted : {false, true}) {
    if (!may_condense(options)) break;
    for (const double tolerance : tolerances) {
      trials.vary(condensed(base, drop_outvoted),
                  [&](Candidate& next) { next.options.thinning.tolerance = tolerance; });
    }
  }
  trials.vary(base, [&](Candidate& next) { next.options.thinning.sample = options.max_rows; });
  queue_samples(trials, base, fewest_rows);
  trials.measure("thinning");
}

/// The candidates that fit, best first, then the others.
std::vector<std::size_t> best_that_fit(const Search& search) {
  std::vector<std::size_t> order(search.candidates.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t at) {
    const Candidate& candidate = search.candidates[at];
    return std::pair(candidate.quality.rows > search.max_rows, -score_sum(candidate));
  });
  return order;
}

/// The rows that are left if each class keeps only its minimum.
std::int64_t fewest_rows_of(const Communicator& comm, const Table& shard,
                            const Thinning& thinning) {
  const std::vector<std::int64_t> rows = class_sizes(comm, shard);
  std::int64_t fewest = 0;
  for (std::size_t label = 0; label < rows.size(); ++label) {
    fewest += std::min(rows[label], thinning.minimum_of(label));
  }
  return fewest;
}

/// An error moves the F1 of a class of n validation rows by about 1 / 2n. In these classes, two
/// errors would use up the loss allowed.
std::vector<ClassId> classes_too_rare_to_thin(const Validation& validation, double max_loss) {
  const double allowed = allowed_loss(Criterion::class_f, 1, max_loss);
  const std::vector<std::int64_t>& tested = validation.tested_rows();
  std::vector<ClassId> rare;
  for (std::size_t label = 0; label < tested.size(); ++label) {
    if (allowed * static_cast<double>(tested[label]) < 1) rare.push_back(label);
  }
  return rare;
}

void note_untested_classes(const Validation& validation, const Table& table, Monitor& monitor) {
  const std::vector<ClassId>& untested = validation.untested_classes();
  if (untested.empty()) return;
  const std::string others = fmt::format(" and {} more", untested.size() - 1);
  monitor.note(fmt::format(
      "no rows of class '{}'{} can be set aside, so the search cannot tell what they lose",
      table.classes[untested.front()], untested.size() > 1 ? others : ""));
}

Validation make_validation(const Communicator& comm, const Shard& distinct, Shard input,
                           const FeatureSets& sets, const SearchOptions& options,
                           Monitor& monitor) {
  const std::uint64_t seed = options.start.thinning.seed;
  if (options.split_by != SplitBy::rows) {
    try {
      return {comm,
              distinct_rows_by_metadata(comm, std::move(input)),
              sets,
              {options.learner, options.split_by, seed, options.promise, options.log}};
    } catch (const TooFewUnits& cause) {
      // The test rows are still unseen, so the scores that are reported stay honest.
      monitor.note(cause.unspelt_message() + ", so it uses random training rows");
    }
  }
  return {
      comm, distinct, sets, {options.learner, SplitBy::rows, seed, options.promise, options.log}};
}

void sort_by_size(Search& search) {
  const Candidate chosen = search.candidates[search.chosen];
  std::ranges::stable_sort(search.candidates, {}, [](const Candidate& candidate) {
    return std::pair(candidate.quality.rows, -score_sum(candidate));
  });
  const auto place = std::ranges::find_if(
      search.candidates, [&](const Candidate& one) { return are_alike(one, chosen); });
  search.chosen = place - search.candidates.begin();
}

Search run_search(const Communicator& comm, const Shard& distinct, Shard input,
                  const FeatureSets& sets, const SearchOptions& options, Monitor& monitor) {
  Candidate start{.options = options.start};
  Thinning& thinning = start.options.thinning;
  thinning.condense = false;
  if (comm.sum(distinct.table.rows()) > most_rows_to_compare)
    thinning.sample = most_rows_to_compare;
  std::int64_t fewest = fewest_rows_of(comm, distinct.table, thinning);
  if (options.max_rows && fewest > *options.max_rows) {
    throw UsageError(fmt::format("{} {}: the classes need at least {} rows between them",
                                 option_name("max-rows"), *options.max_rows, format_count(fewest)));
  }
  Validation validation = make_validation(comm, distinct, std::move(input), sets, options, monitor);
  note_untested_classes(validation, distinct.table, monitor);
  Search search{.classifier = options.learner->identity().name,
                .max_loss = options.promise.max_loss,
                .fpr = options.promise.fpr,
                .max_rows = options.max_rows,
                .folds = validation.folds(),
                .validation_rows = validation.count_rows(),
                .unreduced = validation.unreduced()};
  if (!options.max_rows) {
    thinning.whole_classes = classes_too_rare_to_thin(validation, search.max_loss);
    fewest = fewest_rows_of(comm, distinct.table, thinning);
    for (const ClassId label : thinning.whole_classes) {
      search.kept_whole.push_back(distinct.table.classes[label]);
    }
    std::ranges::sort(search.kept_whole);
  }

  Trials trials(validation, search, monitor);
  const std::size_t unthinned = find_bins(trials, start, sets, options);
  if (options.max_rows) {
    thin_to_fit(trials, unthinned, fewest, options);
  } else {
    search.chosen = thin_within_promise(trials, unthinned, fewest, options);
  }
  sort_by_size(search);
  return search;
}

}  // namespace

bool Search::on_frontier(std::size_t candidate) const {
  const Quality& own = candidates[candidate].quality;
  return std::ranges::none_of(std::span(candidates).first(candidate), [&](const Candidate& other) {
    return other.quality.accuracy >= own.accuracy && other.quality.macro_f >= own.macro_f;
  });
}

AutomaticReduction reduce_automatically(const Communicator& comm, const Shard& distinct,
                                        Shard input, const Ranking& ranking,
                                        const SearchOptions& options, Monitor& monitor) {
  AutomaticReduction result;
  FeatureSets sets;
  monitor.time(comm, "search", [&] {
    sets = feature_sets(comm, distinct.table, ranking);
    result.search = run_search(comm, distinct, std::move(input), sets, options, monitor);
  });
  const auto choices =
      options.max_rows ? best_that_fit(result.search) : std::vector{result.search.chosen};
  // Refitted on all the rows, a candidate may outgrow `max_rows`. The sample of that size cannot.
  for (const std::size_t choice : choices) {
    const Candidate& candidate = result.search.candidates[choice];
    result.search.chosen = choice;
    result.reduction =
        bin_and_merge(comm, distinct, sets[candidate.feature_set], candidate.options, monitor);
    const std::int64_t rows = comm.sum(result.reduction.rows.table.rows());
    if (rows <= options.max_rows.value_or(rows)) break;
  }
  return result;
}

}  // namespace leanset
