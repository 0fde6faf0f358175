#include "reduce/validation.hpp"

#include <algorithm>
#include <numeric>
#include <optional>
#include <tuple>

#include "leanset/base/error.hpp"
#include "leanset/base/random.hpp"
#include "leanset/classify/evaluation.hpp"
#include "leanset/classify/metrics.hpp"
#include "leanset/parallel/work_queue.hpp"
#include "leanset/table/distinct.hpp"

namespace leanset {
namespace {

constexpr int most_folds = 5;
/// A class is rare if one fold has fewer of its rows than this, so that a single error moves its
/// recall by more than a thousandth.
constexpr std::size_t enough_rows = 1000;
/// More of a class's rows in one fold would add time, and little precision.
constexpr std::size_t plenty_of_rows = 20'000;
/// Up to this size each rank takes trials of its own, with its own copy of their rows. Above it
/// the ranks share each trial, and a node holds one copy.
constexpr std::size_t most_cells_alone = 20'000'000;

/// Deals each class's rows to the folds in turn. Rows with equal features go together, in the turn
/// of the rarest class among them. Returns each row's fold, and how many folds are needed.
std::pair<std::vector<std::uint8_t>, int> deal_folds(const Table& table, std::uint64_t seed) {
  std::vector<std::size_t> sizes(table.classes.size());
  for (const ClassId label : table.labels) ++sizes[label];
  RowGroups groups = group_by_features(table);
  std::vector<Row>& rarest = groups.first_row;
  for (Row row = 0; row < table.rows(); ++row) {
    Row& so_far = rarest[groups.group_of_row[row]];
    if (sizes[table.labels[row]] < sizes[table.labels[so_far]]) so_far = row;
  }
  std::vector<std::vector<Row>> hands(sizes.size());
  for (const Row row : rarest) hands[table.labels[row]].push_back(groups.group_of_row[row]);

  std::vector<std::uint8_t> fold_of_group(rarest.size(), most_folds);
  bool has_rare_class = false;
  std::size_t turn = 0;
  for (std::size_t label = 0; label < hands.size(); ++label) {
    std::vector<Row>& hand = hands[label];
    has_rare_class |= sizes[label] > 0 && sizes[label] < most_folds * enough_rows;
    if (hand.size() == 1) continue;  // Its class would have nothing to train on.
    Random(seed, label).shuffle(hand);
    hand.resize(std::min(hand.size(), most_folds * plenty_of_rows));
    for (const Row group : hand) fold_of_group[group] = turn++ % most_folds;
  }
  if (turn < most_folds) throw Error("--auto: there are too few distinct rows to validate on");
  std::vector<std::uint8_t> fold_of_row(table.rows());
  for (Row row = 0; row < table.rows(); ++row) {
    fold_of_row[row] = fold_of_group[groups.group_of_row[row]];
  }
  return {std::move(fold_of_row), has_rare_class ? most_folds : 1};
}

/// Each class gets back its weight in the whole data, whatever share of it was validated on.
Scores score_reweighted(std::span<const Weight> confusion, std::span<const Weight> totals) {
  std::vector<double> scaled;
  for (std::size_t label = 0; label < totals.size(); ++label) {
    const auto cells = confusion.subspan(label * totals.size(), totals.size());
    const Weight validated = std::max<Weight>(std::reduce(cells.begin(), cells.end()), 1);
    for (const Weight cell : cells) scaled.push_back(1.0 * cell * totals[label] / validated);
  }
  return score(scaled);
}

auto merging_of(const Candidate& candidate) {
  return std::tie(candidate.feature_set, candidate.options.bins, candidate.options.scale);
}

}  // namespace

Validation::Validation(const Communicator& comm, const Shard& distinct, FeatureSets feature_sets,
                       ClassifierOptions classifier, std::uint64_t seed)
    : comm_(comm),
      distinct_(distinct),
      whole_(replicate(comm, distinct)),
      feature_sets_(std::move(feature_sets)),
      classifier_(std::move(classifier)),
      seed_(seed) {
  std::tie(fold_of_row_, folds_) = deal_folds(whole_, seed);
}

std::int64_t Validation::rows() const {
  return std::ranges::count_if(fold_of_row_, [&](int fold) { return fold < folds_; });
}

/// The team's shards of the fold's two sides.
Validation::Fold Validation::raw_fold(int fold, std::span<const std::size_t> columns,
                                      const Communicator& team) const {
  std::vector<Row> training;
  std::vector<Row> validation;
  const Run part = team.part_of(whole_.rows());
  for (Row row = part.first; row < part.end(); ++row) {
    (fold_of_row_[row] == fold ? validation : training).push_back(row);
  }
  const Table kept = take_features(whole_, columns);
  return {take_rows(kept, training), take_rows(kept, validation)};
}

Validation::Fold Validation::merged_fold(int fold, const Candidate& candidate,
                                         const Communicator& team) const {
  const HdrOptions& options = candidate.options;
  const auto& every_feature = bins_.at({options.bins, options.scale});
  const std::vector<std::size_t>& columns = feature_sets_.at(candidate.feature_set);
  std::vector<KeptFeature> features;
  features.reserve(columns.size());
  for (const std::size_t column : columns) features.push_back(every_feature[column]);

  const auto merged = [&](const Table& rows) {
    return merge_equal_bins(team, in_rank_order(team, rows), features, options.originals);
  };
  const auto [training, validation] = raw_fold(fold, columns, team);
  return {
      replicate(team, merged(training)),
      replicate(team, options.originals ? in_rank_order(team, validation) : merged(validation))};
}

/// `trial(item, fold, team)` gives the rows to train and validate on.
std::vector<Quality> Validation::run(std::size_t count, const auto& trial) const {
  const bool alone = whole_.rows() * whole_.features.size() <= most_cells_alone;
  const Communicator team = alone ? Communicator() : comm_;
  const std::size_t cells = whole_.classes.size() * whole_.classes.size();
  Grid<Weight> confusions({count, cells});
  std::vector<std::int64_t> rows(count);
  WorkQueue queue(alone ? comm_ : Communicator(), count * folds_);
  while (const auto task = queue.next()) {
    const std::size_t item = *task % count;
    const Fold fold = trial(item, *task / count, team);
    const auto found = evaluate(team, fold.training, fold.validation, classifier_, seed_).confusion;
    if (!team.is_root()) continue;
    for (std::size_t cell = 0; cell < cells; ++cell) confusions(item, cell) += found.values[cell];
    rows[item] += fold.training.rows();
  }
  comm_.sum_each(confusions.values);
  comm_.sum_each(rows);

  const std::vector<Weight> totals = class_weights(whole_);
  std::vector<Quality> qualities(count);
  for (std::size_t item = 0; item < count; ++item) {
    const Scores scores = score_reweighted(confusions.slice(item), totals);
    qualities[item] = {(rows[item] + folds_ / 2) / folds_, scores.accuracy(), scores.macro_f()};
  }
  return qualities;
}

Quality Validation::unreduced() const {
  const auto trial = [&](std::size_t, int fold, const Communicator& team) {
    const auto [training, validation] = raw_fold(fold, feature_sets_.at(FeatureSet::all), team);
    return Fold{replicate(team, in_rank_order(team, training)),
                replicate(team, in_rank_order(team, validation))};
  };
  return run(1, trial).front();
}

void Validation::measure(std::span<Candidate> candidates,
                         const std::function<void(double)>& progress) {
  for (const Candidate& candidate : candidates) {
    const HdrOptions& options = candidate.options;
    auto& features = bins_[{options.bins, options.scale}];
    if (features.empty())
      features = fit_features(comm_, distinct_.table, options.bins, options.scale);
  }

  Fold merged;
  const Candidate* merged_for = nullptr;
  int merged_in_fold = 0;
  const auto trial = [&](std::size_t item, int fold, const Communicator& team) {
    progress((fold + 1.0 * item / candidates.size()) / folds_);
    const Candidate& candidate = candidates[item];
    if (!merged_for || merged_in_fold != fold || merging_of(*merged_for) != merging_of(candidate)) {
      merged = merged_fold(fold, candidate, team);
      merged_for = &candidate;
      merged_in_fold = fold;
    }
    Sample kept = thin(team, merged.training, candidate.options.thinning);
    if (!candidate.options.weights) std::ranges::fill(kept.weights, 1);
    return Fold{take_rows(merged.training, kept), merged.validation};
  };
  const std::vector<Quality> qualities = run(candidates.size(), trial);
  for (std::size_t at = 0; at < candidates.size(); ++at) candidates[at].quality = qualities[at];
}

}  // namespace leanset
