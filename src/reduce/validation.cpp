#include "reduce/validation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <tuple>

#include "base/assert.hpp"
#include "base/option_name.hpp"
#include "classify/evaluation.hpp"
#include "parallel/map.hpp"
#include "reduce/hdr.hpp"
#include "table/distinct.hpp"

namespace leanset {
namespace {

constexpr int most_folds = 5;
/// With fewer of a class's units in one fold, a single error moves its recall by over a thousandth.
constexpr std::size_t enough_units = 1000;
/// More of a class's units in one fold would add time, and little precision.
constexpr std::size_t plenty_of_units = 20'000;

Folds make_folds(const Table& table, const ValidationOptions& options) {
  const std::size_t folds = options.by == SplitBy::order ? 1 : most_folds;
  return {table, {most_folds, options.by, options.seed, folds * plenty_of_units}};
}

void require_enough_to_test(const Table& table, const Folds& folds, const FoldScorer& scorer,
                            SplitBy by) {
  // A score over one class would be best for a reduction that predicts nothing else.
  const auto classes = std::ranges::count_if(class_weights(table), [](Weight w) { return w > 0; });
  const bool has_two_classes = classes - std::ssize(scorer.untested_classes()) >= 2;
  if (by == SplitBy::group && (folds.units() < 2 || !has_two_classes)) {
    throw TooFewUnits(
        fmt::format("{} leaves the search too few groups to validate on", option_name("group-by")));
  }
  if (by == SplitBy::order && (folds.units() < most_folds || !has_two_classes)) {
    throw TooFewUnits(fmt::format("{} leaves the search too few later rows to validate on",
                                  option_name("order-by")));
  }
  if (by == SplitBy::rows && folds.units() < most_folds) {
    throw Error(
        fmt::format("{}: there are too few distinct rows to validate on", option_name("auto")));
  }
}

/// Consecutive candidates that one team measures on one fold.
struct Task {
  int fold;
  std::size_t first;
  std::size_t end;
};

/// Candidates that differ only in tolerance and margin share most of the work of condensing, so
/// they make one task, unless that would leave ranks idle.
std::vector<Task> plan_tasks(std::span<const Candidate> candidates, int folds, int ranks) {
  const auto continues_the_last = [&](std::size_t at) {
    if (at == 0 || candidates[at].feature_set != candidates[at - 1].feature_set) return false;
    HdrOptions last = candidates[at - 1].options;
    last.thinning.tolerance = candidates[at].options.thinning.tolerance;
    last.thinning.margin = candidates[at].options.thinning.margin;
    return last == candidates[at].options;
  };
  std::vector<Task> single;
  std::vector<Task> joined;
  for (int fold = 0; fold < folds; ++fold) {
    for (std::size_t at = 0; at < candidates.size(); ++at) {
      single.push_back({fold, at, at + 1});
      if (continues_the_last(at)) {
        ++joined.back().end;
      } else {
        joined.push_back(single.back());
      }
    }
  }
  const auto is_long = [](const Task& task) { return task.end - task.first > 1; };
  return std::ranges::count_if(joined, is_long) >= ranks ? joined : single;
}

}  // namespace

Shard distinct_rows_by_metadata(const Communicator& comm, Shard shard) {
  LEANSET_ASSERT(shard.table.metadata.size() == 1);
  shard.table.features.push_back(shard.table.metadata.front());
  Shard distinct = distinct_rows(comm, std::move(shard));
  distinct.table.metadata = {distinct.table.features.back()};
  distinct.table.features.pop_back();
  return distinct;
}

Validation::Validation(const Communicator& comm, Shard rows, FeatureSets feature_sets,
                       ValidationOptions options)
    : comm_(comm),
      shard_(std::move(rows)),
      whole_(replicate(comm, shard_)),
      feature_sets_(std::move(feature_sets)),
      options_(std::move(options)),
      folds_(make_folds(whole_, options_)),
      folds_used_(folds_.fewest_units() < most_folds * enough_units ? folds_.count() : 1),
      scorer_(whole_, folds_, folds_used_) {
  require_enough_to_test(whole_, folds_, scorer_, options_.by);
  whole_.metadata.clear();
  if (auto logged = read_from_log()) {
    unreduced_ = std::move(*logged);
  } else {
    measure_unreduced();
  }
}

void Validation::measure_unreduced() {
  const Teams teams = teams_for(folds_used_);
  const Communicator& team = teams.within;
  Outcome own;
  parallel_for(teams.across, folds_used_, [&](std::size_t item) {
    const int fold = static_cast<int>(item);
    const WholeSplit split{whole_distinct_rows(team, training_rows(team, whole_, fold)),
                           take_rows(whole_, folds_.test_rows(fold))};
    own.add(run_trial(team, split, fold));
  });
  unreduced_ = sum_over_ranks(teams.across, own);
  add_to_log(unreduced_);
  options_.log.advanced();
}

std::int64_t Validation::count_rows() const {
  std::vector<Row> tested;
  const Run part = comm_.part_of(whole_.rows());
  for (Row row = part.first; row < part.end(); ++row) {
    for (int fold = 0; fold < folds_used_; ++fold) {
      if (folds_.tests_on(fold, row)) tested.push_back(row);
    }
  }
  if (options_.by == SplitBy::rows) return comm_.sum(std::ssize(tested));
  return comm_.sum(
      distinct_rows(comm_, in_rank_order(comm_, take_rows(whole_, tested))).table.rows());
}

void Validation::measure(std::span<Candidate> candidates,
                         const std::function<void(double)>& progress) {
  for (; !candidates.empty(); candidates = candidates.subspan(1)) {
    const std::optional<Outcome> logged = read_from_log();
    if (!logged) {
      measure_anew(candidates, progress);
      return;
    }
    set_quality(*logged, candidates.front());
  }
}

void Validation::fit_new_bins(const Candidate& candidate) {
  const HdrOptions& options = candidate.options;
  std::vector<std::size_t> columns = feature_sets_.at(candidate.feature_set);
  std::erase_if(columns, [&](std::size_t column) {
    return bins_.contains({options.bins, options.scale, column});
  });
  if (columns.empty()) return;
  std::vector<KeptFeature> fitted =
      fit_features(comm_, take_features(shard_.table, columns), options.bins, options.scale);
  for (std::size_t at = 0; at < columns.size(); ++at) {
    bins_[{options.bins, options.scale, columns[at]}] = std::move(fitted[at]);
  }
}

void Validation::measure_anew(std::span<Candidate> candidates,
                              const std::function<void(double)>& progress) {
  for (const Candidate& candidate : candidates) fit_new_bins(candidate);
  const std::vector<Task> tasks = plan_tasks(candidates, folds_used_, comm_.size());
  const Teams teams = teams_for(tasks.size());
  const Communicator& team = teams.within;

  // A team keeps the rows that it merged last, since its next candidate often needs the same.
  std::optional<std::tuple<int, FeatureSet, int, Scale>> merged_for;
  Thinner thinner(team, {});
  Table test;
  const auto measure_one = [&](const Candidate& candidate, int fold) {
    const HdrOptions& options = candidate.options;
    const std::tuple merging(fold, candidate.feature_set, options.bins, options.scale);
    if (merged_for != merging) {
      WholeSplit merged = merged_rows(team, candidate, fold);
      thinner = Thinner(team, std::move(merged.training));
      test = std::move(merged.test);
      merged_for = merging;
    }
    Sample kept = thinner.thin(options.thinning);
    if (!options.weights) std::ranges::fill(kept.weights, 1);
    Table training = take_rows(thinner.table(), kept);
    // Original rows stand in the order of their bins, and a file of them would be read in another.
    if (options.originals) training = whole_distinct_rows(team, shard_of(team, training));
    return run_trial(team, {std::move(training), test}, fold);
  };
  std::vector<Outcome> own(candidates.size());
  parallel_for(teams.across, tasks.size(), [&](std::size_t item) {
    const Task& task = tasks[item];
    for (std::size_t at = task.first; at < task.end; ++at) {
      progress((task.fold + 1.0 * at / candidates.size()) / folds_used_);
      own[at].add(measure_one(candidates[at], task.fold));
    }
  });
  // With many classes a tally is large, so the ranks add up one candidate's at a time.
  for (std::size_t at = 0; at < candidates.size(); ++at) {
    const Outcome sum = sum_over_ranks(teams.across, std::exchange(own[at], {}));
    add_to_log(sum);
    set_quality(sum, candidates[at]);
  }
  options_.log.advanced();
}

Validation::Outcome Validation::empty_outcome() const {
  return {.tally = empty_tally(whole_.classes.size(), whole_.has_normal_class)};
}

Validation::Outcome Validation::sum_over_ranks(const Communicator& across,
                                               const Outcome& own) const {
  Outcome sum = empty_outcome();
  sum.add(own);
  across.sum_each(sum.tally.counts.values);
  across.sum_each(sum.tally.alerts);
  sum.training_rows = across.sum(sum.training_rows);
  return sum;
}

std::optional<Validation::Outcome> Validation::read_from_log() {
  if (options_.log.progress == nullptr) return std::nullopt;
  const std::vector<Weight>& logged = options_.log.progress->counts;
  Outcome outcome = empty_outcome();
  auto& [counts, alerts] = outcome.tally;
  if (logged.size() < place_in_log_ + 1 + counts.values.size() + alerts.size()) return std::nullopt;
  outcome.training_rows = logged[place_in_log_++];
  for (Weight& count : counts.values) count = logged[place_in_log_++];
  for (Weight& count : alerts) count = logged[place_in_log_++];
  return outcome;
}

void Validation::add_to_log(const Outcome& outcome) {
  if (options_.log.progress == nullptr) return;
  std::vector<Weight>& logged = options_.log.progress->counts;
  const auto& [counts, alerts] = outcome.tally;
  logged.resize(place_in_log_);
  logged.push_back(outcome.training_rows);
  logged.insert(logged.end(), counts.values.begin(), counts.values.end());
  logged.insert(logged.end(), alerts.begin(), alerts.end());
  place_in_log_ = logged.size();
}

void Validation::Outcome::add(const Outcome& other) {
  tally.add(other.tally);
  training_rows += other.training_rows;
}

Validation::Teams Validation::teams_for(std::size_t tasks) const {
  const bool is_large = whole_.rows() * whole_.features.size() > options_.most_cells_alone;
  return is_large || tasks == 1 ? Teams{.within = comm_} : Teams{.across = comm_};
}

/// This rank's shard of them, within its team.
Shard Validation::training_rows(const Communicator& team, const Table& table, int fold) const {
  std::vector<Row> rows;
  const Run part = team.part_of(table.rows());
  for (Row row = part.first; row < part.end(); ++row) {
    if (folds_.trains_on(fold, row)) rows.push_back(row);
  }
  return in_rank_order(team, take_rows(table, rows));
}

WholeSplit Validation::merged_rows(const Communicator& team, const Candidate& candidate,
                                   int fold) const {
  const HdrOptions& options = candidate.options;
  const std::vector<std::size_t>& columns = feature_sets_.at(candidate.feature_set);
  std::vector<KeptFeature> features;
  features.reserve(columns.size());
  for (const std::size_t column : columns) {
    features.push_back(bins_.at({options.bins, options.scale, column}));
  }

  const Table kept = take_features(whole_, columns);
  const Table test = take_rows(kept, folds_.test_rows(fold));
  Shard merged = merge_equal_bins(team, training_rows(team, kept, fold), features, options);
  return {replicate(team, std::move(merged)), options.originals ? test : relabel(test, features)};
}

Validation::Outcome Validation::run_trial(const Communicator& team, const WholeSplit& split,
                                          int fold) const {
  const Predictions predictions =
      train_and_predict(team, split.training, split.test, *options_.learner, options_.seed,
                        whole_.has_normal_class ? AttackScores::wanted : AttackScores::skipped);
  return {std::ssize(split.training.labels),
          scorer_.tally(fold, predictions, options_.promise.fpr)};
}

void Validation::set_quality(const Outcome& outcome, Candidate& candidate) const {
  candidate.losses = compare_tallies(unreduced_.tally, outcome.tally, whole_, tested_rows(),
                                     options_.promise.max_loss);
  const Loss& accuracy = candidate.losses[0];
  const Loss& macro_f = candidate.losses[1];
  candidate.quality = {.rows = (outcome.training_rows + folds_used_ / 2) / folds_used_,
                       .accuracy = accuracy.reduced,
                       .macro_f = macro_f.reduced,
                       .accuracy_error = accuracy.error,
                       .macro_f_error = macro_f.error};
}

Quality Validation::unreduced() const {
  Candidate all_rows;
  set_quality(unreduced_, all_rows);
  return all_rows.quality;
}

}  // namespace leanset
