// The k-nearest-neighbour rule (Cover and Hart, "Nearest neighbor pattern classification", 1967),
// on the exact index of src/neighbours. A class's score is its share of the neighbours' weight.
//
// An index has an extra axis for each numeric feature that has missing cells, in the sample or in
// the rows to classify. Giving every feature one would double the cost of a distance, so the index
// is built when the model is bound, and kept for later tables that need the same axes.

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <mutex>
#include <optional>

#include "base/assert.hpp"
#include "base/option_name.hpp"
#include "classify/binding.hpp"
#include "classify/scores.hpp"
#include "neighbours/index.hpp"

namespace leanset {
namespace {

/// A table, and which of its numeric features have missing cells.
struct TableWithGaps : PreparedTable {
  TableWithGaps(const Communicator&, Table rows) : PreparedTable(std::move(rows)) {
    const auto has_missing = [](auto codes) {
      return std::ranges::find(codes, missing_code) != codes.end();
    };
    for (const Column& column : table().features) {
      gaps.push_back({.has_gaps = column.is_numeric() && column.codes.visit(has_missing)});
    }
  }

  std::vector<Extent> gaps;
};

/// The indexes that a model has built most recently. Several threads may use it at once.
class RecentIndexes {
 public:
  std::optional<NeighbourIndex> find(const Space& space) const {
    const std::scoped_lock lock(mutex_);
    const auto entry = std::ranges::find(entries_, space, &Entry::space);
    return entry == entries_.end() ? std::nullopt : std::optional(entry->index);
  }

  void add(const Space& space, const NeighbourIndex& index) {
    constexpr std::size_t most_entries = 4;
    const std::scoped_lock lock(mutex_);
    entries_.push_front({space, index});
    if (entries_.size() > most_entries) entries_.pop_back();
  }

 private:
  struct Entry {
    Space space;
    NeighbourIndex index;
  };

  mutable std::mutex mutex_;
  std::deque<Entry> entries_;
};

struct KnnParameters {
  Table training;
  Sample sample;
  std::vector<Extent> extents;
  Weight neighbours;
  std::unique_ptr<RecentIndexes> indexes = std::make_unique<RecentIndexes>();
};

NeighbourIndex index_for(const Communicator& comm, const KnnParameters& model,
                         const PreparedTable& table) {
  const Space space(Norm::euclidean, model.training, model.extents,
                    as_prepared<TableWithGaps>(comm, table)->gaps);
  // The ranks build an index together, so if one lacks it, all take part.
  const std::optional<NeighbourIndex> kept = model.indexes->find(space);
  const bool all_have_it = comm.sum(kept ? 0 : 1) == 0;
  if (kept && all_have_it) return *kept;
  NeighbourIndex index(comm, space, model.training, model.sample);
  if (!kept) model.indexes->add(space, index);
  return index;
}

/// The class with the most weight, the earliest on a tie. `votes` is all zeros before and after.
ClassId majority(std::span<const Neighbour> neighbours, std::span<const ClassId> labels,
                 std::span<Weight> votes) {
  ClassId best = 0;
  for (const Neighbour& neighbour : neighbours) {
    const ClassId label = labels[neighbour.row];
    votes[label] += neighbour.weight;
    if (votes[label] > votes[best] || (votes[label] == votes[best] && label < best)) best = label;
  }
  for (const Neighbour& neighbour : neighbours) votes[labels[neighbour.row]] = 0;
  return best;
}

class KnnPredictor : public Predictor {
 public:
  KnnPredictor(const Communicator& comm, const KnnParameters& model, const PreparedTable& table)
      : model_(model), table_(table.table()), index_(index_for(comm, model, table)) {}

  Grid<double> scores(std::span<const Row> rows) const override {
    Grid<double> shares({rows.size(), model_.training.classes.size()});
    search(rows, [&](std::size_t i, std::span<const Neighbour> found) {
      LEANSET_ASSERT(!found.empty());
      for (const Neighbour& neighbour : found) {
        shares(i, model_.training.labels[neighbour.row]) += static_cast<double>(neighbour.weight);
      }
      normalise(shares.slice(i));
    });
    return shares;
  }

  /// Unlike the scores, it takes no time or memory for the classes that get no vote.
  std::vector<ClassId> predict(std::span<const Row> rows) const override {
    std::vector<ClassId> predicted(rows.size());
    std::vector<Weight> votes(model_.training.classes.size());
    search(rows, [&](std::size_t i, std::span<const Neighbour> found) {
      predicted[i] = majority(found, model_.training.labels.span(), votes);
    });
    return predicted;
  }

 private:
  void search(std::span<const Row> rows, const NeighbourIndex::Use& use) const {
    index_.for_each_nearest(table_, rows, model_.neighbours, use);
  }

  const KnnParameters& model_;
  const Table& table_;
  NeighbourIndex index_;
};

class Knn : public Learner {
 public:
  explicit Knn(const KnnOptions& options) : options_(options) {}

  LearnerIdentity identity() const override {
    return {.name = "knn", .options = {{"neighbours", fmt::to_string(options_.neighbours)}}};
  }

  Abilities abilities() const override { return {.shares_work = true, .uses_nearest_rows = true}; }

  std::shared_ptr<const PreparedTable> prepare(const Communicator& comm,
                                               Table table) const override {
    return std::make_shared<TableWithGaps>(comm, std::move(table));
  }

  std::unique_ptr<Model> train(const Communicator&,
                               const std::shared_ptr<const PreparedTable>& training,
                               const Sample& sample, std::uint64_t) const override {
    const Table& table = training->table();
    return model_with<KnnPredictor>(
        table, KnnParameters{table, sample, extents_of(table, sample.rows), options_.neighbours});
  }

 private:
  KnnOptions options_;
};

}  // namespace

LearnerPtr make_knn(const KnnOptions& options) {
  require_at_least(option_name("neighbours"), options.neighbours, 1);
  return std::make_shared<Knn>(options);
}

}  // namespace leanset
