// The loop of choose/round.hpp, for rows whose labels are known. The labels help in two ways. A row
// that the growing model gets wrong, and a model of many rows gets right, is as doubtful as can be.
// A row that both get wrong is probably noise, and is seldom drawn. Mindermann et al. rank points
// likewise in "Prioritized training on points that are learnable, worth learning, and not yet
// learnt" (ICML 2022).

#include "reduce/row_growth.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "base/joined.hpp"
#include "base/random.hpp"
#include "choose/round.hpp"
#include "reduce/row_folds.hpp"
#include "table/distinct.hpp"

namespace leanset {
namespace {

constexpr Mix mix{.distance_power = 2, .rarity_power = 0.5};
/// Beyond so many kept rows, distances from more would cost more than they tell.
constexpr std::size_t most_points = 2048;
/// The promise is far stricter on false alarms than on other errors.
constexpr float normal_weight = 2;

/// Rows with equal features and different classes are not copies, and either may be kept.
std::vector<std::uint64_t> identities_of(const Table& table) {
  std::vector<std::uint64_t> identities = hash_features(table);
  for (Row row = 0; row < table.rows(); ++row)
    identities[row] = scramble(identities[row] + table.labels[row]);
  return identities;
}

/// By three-fold cross-validation of a small forest. Where attacks overlap, the largest outvotes
/// the others, which would all be taken for noise. So between attacks, the smaller class is
/// favoured, unless it is kept whole anyway.
std::vector<float> label_agreement(const Communicator& comm, const Table& shard, const Table& whole,
                                   std::uint64_t seed) {
  constexpr std::uint64_t folds = 3;
  const LearnerPtr forest = make_forest({.trees = 24});
  const auto prepared = forest->prepare(comm, whole);
  const std::vector<std::uint64_t> own_hashes = hash_features(shard);
  const std::vector<std::uint64_t> hashes = hash_features(whole);
  const std::vector<std::int64_t> sizes = class_sizes(comm, shard);
  std::vector<double> favour;
  for (const Weight weight : class_weights(whole))
    favour.push_back(std::pow(1.0 + static_cast<double>(weight), -0.25));
  std::vector<float> agreement(shard.rows(), 1);
  for (std::uint64_t fold = 0; fold < folds; ++fold) {
    const auto is_tested = [&](std::uint64_t hash) {
      return scramble(hash ^ seed) % folds == fold;
    };
    Sample training;
    for (Row row = 0; row < whole.rows(); ++row) {
      if (is_tested(hashes[row])) continue;
      training.rows.push_back(row);
      training.weights.push_back(whole.weight(row));
    }
    if (training.rows.empty()) continue;
    std::vector<Row> tested;
    for (Row row = 0; row < shard.rows(); ++row) {
      if (is_tested(own_hashes[row])) tested.push_back(row);
    }
    const auto model = forest->train(comm, prepared, training, Random(seed, fold).bits());
    score_roughly(
        *model, PreparedTable(shard), tested, [&](Row row, std::span<const double> scores) {
          const ClassId label = shard.labels[row];
          double highest = 0;
          for (std::size_t other = 0; other < scores.size(); ++other) {
            const bool are_attacks = std::min<std::size_t>(label, other) >= shard.normal_classes();
            const bool is_favoured = are_attacks && sizes[other] > most_rows_kept_whole;
            highest = std::max(highest,
                               scores[other] * (is_favoured ? favour[other] / favour[label] : 1));
          }
          agreement[row] = static_cast<float>(scores[label] / highest);
        });
  }
  return agreement;
}

/// A few odd normal rows cost little to keep, and their like make most of the false alarms that a
/// good model has. So they are taken for noise only if they are many.
std::vector<float> trusting_odd_normal_rows(const Communicator& comm, const Table& shard,
                                            std::vector<float> agreement) {
  constexpr std::int64_t most_odd_rows = 50;
  std::vector<Row> odd;
  for (Row row = 0; row < shard.rows(); ++row) {
    if (shard.is_normal(shard.labels[row]) && agreement[row] < 1) odd.push_back(row);
  }
  if (comm.sum(std::ssize(odd)) > most_odd_rows) return agreement;
  for (const Row row : odd) agreement[row] = 1;
  return agreement;
}

}  // namespace

RowGrowth::RowGrowth(const Communicator& comm, const Table& input, const Table& distinct,
                     const Table& whole, LearnerPtr learner, std::uint64_t seed)
    : comm_(comm),
      input_(input),
      has_weights_(comm.sum(std::ssize(input.weights)) > 0),
      learner_(std::move(learner)),
      seed_(seed),
      candidates_(comm, distinct, identities_of(distinct), seed, most_points),
      prepared_(learner_->prepare(Communicator(), distinct)),
      agreement_(
          trusting_odd_normal_rows(comm, distinct, label_agreement(comm, distinct, whole, seed))) {}

std::vector<std::int64_t> RowGrowth::first_rows(std::span<const std::int64_t> counts) const {
  struct Key {
    std::int64_t label;
    /// Rows whose labels are in doubt come last.
    double place;
    std::int64_t source_row;

    auto operator<=>(const Key&) const = default;
  };
  const auto keep_first = [&](std::vector<Key> keys) {
    std::ranges::sort(keys);
    std::vector<std::int64_t> taken(counts.size());
    std::erase_if(keys, [&](const Key& key) { return taken[key.label]++ >= counts[key.label]; });
    return keys;
  };
  const Table& table = candidates_.table();
  std::vector<Key> own(table.rows());
  for (Row row = 0; row < table.rows(); ++row) {
    own[row] = {table.labels[row],
                Random(seed_, candidates_.identity(row)).uniform() - agreement_[row],
                table.source_rows[row]};
  }
  std::vector<std::int64_t> source_rows;
  for (const Key& key : keep_first(joined(comm_.all_gather(keep_first(std::move(own))))))
    source_rows.push_back(key.source_row);
  return source_rows;
}

void RowGrowth::start(std::span<const std::int64_t> source_rows) {
  source_rows_.assign(source_rows.begin(), source_rows.end());
  own_rows_ = rows_at(candidates_.table(), source_rows_);
  const Table kept = gather_rows(comm_, candidates_.table(), own_rows_);
  std::vector<Row> order;
  for (const std::int64_t source_row : source_rows) {
    order.push_back(std::ranges::lower_bound(kept.source_rows, source_row) -
                    kept.source_rows.begin());
  }
  candidates_.exclude(identities_of(kept));
  candidates_.add_points(kept, order);
}

void RowGrowth::use(LearnerPtr learner) {
  if (learner == learner_) return;
  learner_ = std::move(learner);
  prepared_ = learner_->prepare(Communicator(), candidates_.table());
  model_.reset();
}

TrainingTask RowGrowth::training_task() const {
  Table kept = gather_rows(comm_, candidates_.table(), own_rows_);
  kept.weights = {};
  if (has_weights_)
    kept.weights = gather_rows(comm_, input_, rows_at(input_, source_rows_)).weights;
  return {std::move(kept), Random(seed_, source_rows_.size()).bits()};
}

const Model& RowGrowth::model() {
  if (model_) return *model_;
  const TrainingTask task = training_task();
  model_ = train_on_all_ranks(comm_, *learner_, task.rows, task.seed);
  return *model_;
}

void RowGrowth::train_together(std::deque<RowGrowth>& growths) {
  std::vector<RowGrowth*> untrained;
  std::vector<TrainingTask> tasks;
  for (RowGrowth& growth : growths) {
    if (growth.model_) continue;
    untrained.push_back(&growth);
    tasks.push_back(growth.training_task());
  }
  auto models = train_on_all_ranks(growths.front().comm_, *growths.front().learner_, tasks);
  for (std::size_t at = 0; at < models.size(); ++at) untrained[at]->model_ = std::move(models[at]);
}

void RowGrowth::grow(std::size_t size) {
  if (size <= source_rows_.size()) return;
  const Table& table = candidates_.table();
  std::vector<Opinion> opinions = opinions_of(model(), *prepared_);
  for (Row row = 0; row < table.rows(); ++row) {
    if (opinions[row].guess == table.labels[row] || agreement_[row] < 1) continue;
    opinions[row] = {opinions[row].guess, table.labels[row], 0};
  }
  // A row stands for all its copies, since a mistake on it is a mistake on each.
  const auto weight_of = [&](Row row) {
    const float trust = 0.01F + agreement_[row];
    const bool is_normal = table.is_normal(table.labels[row]);
    return static_cast<float>(table.weight(row)) * trust * trust * (is_normal ? normal_weight : 1);
  };
  const Round round =
      draw_round(comm_, candidates_, opinions, size - source_rows_.size(), mix, weight_of);
  for (const auto* drawn : {&round.unsure, &round.distant}) {
    for (const DrawnRow& row : *drawn) {
      source_rows_.push_back(row.source_row);
      if (row.rank == comm_.rank()) own_rows_.push_back(row.row);
    }
  }
  model_.reset();
}

std::vector<Row> rows_at(const Table& shard, std::vector<std::int64_t> source_rows) {
  std::ranges::sort(source_rows);
  std::vector<Row> rows;
  for (Row row = 0; row < shard.rows(); ++row) {
    if (std::ranges::binary_search(source_rows, shard.source_rows[row])) rows.push_back(row);
  }
  return rows;
}

}  // namespace leanset
