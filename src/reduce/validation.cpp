#include "reduce/validation.hpp"

#include <algorithm>
#include <optional>
#include <tuple>

#include "classify/evaluation.hpp"
#include "parallel/map.hpp"

namespace leanset {

Validation::Validation(const Communicator& comm, const Shard& distinct, FeatureSets feature_sets,
                       LearnerPtr learner, std::uint64_t seed, std::size_t most_cells_alone)
    : comm_(comm),
      distinct_(distinct),
      whole_(replicate(comm, distinct)),
      team_(whole_.rows() * whole_.features.size() <= most_cells_alone ? Communicator() : comm),
      feature_sets_(std::move(feature_sets)),
      learner_(std::move(learner)),
      seed_(seed),
      folds_(whole_, seed) {
  const auto raw_rows = [&](std::size_t, int fold) {
    return Trial{replicate(team_, training_rows(whole_, fold)),
                 take_rows(whole_, folds_.validation_rows(fold))};
  };
  unreduced_ = run(1, raw_rows).front();
}

std::int64_t Validation::rows() const {
  std::int64_t rows = 0;
  for (int fold = 0; fold < folds(); ++fold) rows += std::ssize(folds_.validation_rows(fold));
  return rows;
}

void Validation::measure(std::span<Candidate> candidates,
                         const std::function<void(double)>& progress) {
  for (const Candidate& candidate : candidates) {
    const HdrOptions& options = candidate.options;
    const auto [entry, is_new] = bins_.try_emplace({options.bins, options.scale});
    if (is_new) entry->second = fit_features(comm_, distinct_.table, options.bins, options.scale);
  }

  std::optional<std::tuple<int, FeatureSet, int, Scale>> merged_for;
  Thinner thinner(team_, {});
  Table validation;
  const auto reduced_rows = [&](std::size_t item, int fold) {
    progress((fold + 1.0 * item / candidates.size()) / folds());
    const Candidate& candidate = candidates[item];
    const HdrOptions& options = candidate.options;
    const std::tuple merging(fold, candidate.feature_set, options.bins, options.scale);
    if (std::exchange(merged_for, merging) != merging) {
      Trial merged = merged_rows(candidate, fold);
      thinner = Thinner(team_, std::move(merged.training));
      validation = std::move(merged.validation);
    }
    Sample kept = thinner.thin(options.thinning);
    if (!options.weights) std::ranges::fill(kept.weights, 1);
    return Trial{take_rows(thinner.table(), kept), validation};
  };
  const std::vector<Outcome> outcomes = run(candidates.size(), reduced_rows);
  for (std::size_t at = 0; at < candidates.size(); ++at) {
    candidates[at].quality = quality_of(outcomes[at]);
  }
}

/// This rank's shard of them, within its team.
Shard Validation::training_rows(const Table& table, int fold) const {
  std::vector<Row> rows;
  const Run part = team_.part_of(table.rows());
  for (Row row = part.first; row < part.end(); ++row) {
    if (!folds_.validates(fold, row)) rows.push_back(row);
  }
  return in_rank_order(team_, take_rows(table, rows));
}

Validation::Trial Validation::merged_rows(const Candidate& candidate, int fold) const {
  const HdrOptions& options = candidate.options;
  const std::vector<std::size_t>& columns = feature_sets_.at(candidate.feature_set);
  const std::vector<KeptFeature>& every_feature = bins_.at({options.bins, options.scale});
  std::vector<KeptFeature> features;
  features.reserve(columns.size());
  for (const std::size_t column : columns) features.push_back(every_feature[column]);

  const Table kept = take_features(whole_, columns);
  const Table validation = take_rows(kept, folds_.validation_rows(fold));
  return {replicate(team_, merge_equal_bins(team_, training_rows(kept, fold), features,
                                            options.originals)),
          options.originals ? validation : relabel(validation, features)};
}

std::vector<Validation::Outcome> Validation::run(
    std::size_t count, const std::function<Trial(std::size_t item, int fold)>& prepare) const {
  std::vector<Outcome> outcomes(count, {.tally = folds_.empty_tally()});
  parallel_for(team_.size() == 1 ? comm_ : Communicator(), count * folds(), [&](std::size_t task) {
    const std::size_t item = task % count;
    const int fold = task / count;
    const auto [training, validation] = prepare(item, fold);
    const auto model =
        learner_->train(team_, learner_->prepare(team_, training), all_rows(training), seed_);
    const auto prepared = learner_->prepare(team_, validation);
    const auto predicted = predict_all(team_, *model->bind(team_, *prepared), validation.rows());
    if (!team_.is_root()) return;
    folds_.add(fold, predicted, outcomes[item].tally);
    outcomes[item].training_rows += training.rows();
  });
  for (Outcome& outcome : outcomes) {
    comm_.sum_each(outcome.tally.values);
    outcome.training_rows = comm_.sum(outcome.training_rows);
  }
  return outcomes;
}

Quality Validation::quality_of(const Outcome& outcome) const {
  Quality quality = Folds::judge(outcome.tally, unreduced_.tally);
  quality.rows = (outcome.training_rows + folds() / 2) / folds();
  return quality;
}

}  // namespace leanset
