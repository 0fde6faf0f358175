// The batches have fixed sizes, and the rows of a batch are labelled in a random order. So a replay
// is one sequence of rows that depends on the seed and the repeat alone. The sample of any size is
// a start of it, and a replay can go on from where an earlier one ended.

#include "curve/replay.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "base/random.hpp"
#include "choose/batch.hpp"
#include "leanset/error.hpp"
#include "table/cut_out.hpp"
#include "table/distinct.hpp"
#include "table/split.hpp"

namespace leanset {
namespace {

constexpr std::int64_t no_row = -1;

std::vector<Row> first_of_duplicates(const Pool& pool) {
  std::vector<Row> rows = all_rows(pool.table).rows;
  std::ranges::sort(rows, {}, [&](Row row) { return pool.table.source_rows[row]; });
  std::vector<bool> was_seen(rows.size());
  std::vector<Row> firsts;
  for (const Row row : rows) {
    if (!was_seen[pool.first_duplicates[row]]) firsts.push_back(row);
    was_seen[pool.first_duplicates[row]] = true;
  }
  return firsts;
}

}  // namespace

std::int64_t labels_after(int batches) {
  // The powers of the twelfth root of 10, to two digits.
  constexpr std::array steps{100, 120, 150, 180, 220, 260, 320, 380, 460, 560, 680, 830};
  std::int64_t labels = steps[batches % steps.size()];
  for (std::size_t decade = 0; decade < batches / steps.size(); ++decade) labels *= 10;
  return labels;
}

Picker::Picker(const Communicator& comm, const Pool& pool, LearnerPtr learner, std::uint64_t seed)
    : comm_(comm),
      pool_(pool),
      learner_(std::move(learner)),
      seed_(seed),
      pickable_(first_of_duplicates(pool)) {
  const Run part = comm.part_of(pickable_.size());
  shard_ = cut_out(pool.table, std::span(pickable_).subspan(part.first, part.count));
  shard_.labels = std::vector<ClassId>(part.count, no_class);
  shard_.weights = {};
}

Row Picker::row_at(std::int64_t source_row) const {
  const auto source_of = [&](Row row) { return pool_.table.source_rows[row]; };
  const auto found = std::ranges::lower_bound(pickable_, source_row, {}, source_of);
  if (found == pickable_.end() || source_of(*found) != source_row)
    throw Error("the earlier replay picked a row that is not in the pool");
  return *found;
}

void Picker::resume(const Grid<std::int64_t>& source_rows) {
  const std::vector<std::size_t> shape = comm_.broadcast(source_rows.shape);
  if (shape.empty()) return;
  Grid<std::int64_t> earlier(shape);
  earlier.values = comm_.broadcast(source_rows.values);
  orders_.resize(std::max(orders_.size(), shape[0]));
  for (std::size_t repeat = 0; repeat < shape[0]; ++repeat) {
    std::vector<Row>& order = orders_[repeat];
    for (std::size_t at = order.size(); at < shape[1] && earlier(repeat, at) != no_row; ++at)
      order.push_back(row_at(earlier(repeat, at)));
  }
}

/// The labelled rows become what `pick` would read from a file of their own.
std::vector<Row> Picker::choose(std::span<const Row> labelled, std::size_t count,
                                std::uint64_t seed) const {
  const Communicator alone;
  Table training = cut_out(pool_.table, labelled);
  drop_classes_without_rows(alone, training);
  Table shard = shard_;
  shard.has_normal_class = training.has_normal_class;
  shard.further_normal_classes = training.further_normal_classes;
  forget_unseen_values(alone, training, shard);
  Labelled known{.set_aside = take_rows(training, std::span<const Row>())};
  known.rows = whole_distinct_rows(alone, in_rank_order(alone, std::move(training)));

  const BatchOptions options{.learner = learner_, .count = count, .seed = seed};
  std::vector<Row> rows;
  for (const Choice& choice : choose_batch(comm_, known, std::move(shard), options))
    rows.push_back(row_at(choice.source_row));
  return rows;
}

bool Picker::pick_batch(std::size_t repeat) {
  orders_.resize(std::max(orders_.size(), repeat + 1));
  std::vector<Row>& order = orders_[repeat];
  int batches = 0;
  while (labels_after(batches) <= std::ssize(order)) ++batches;
  const std::int64_t count = std::min(labels_after(batches), pickable_rows()) - std::ssize(order);
  if (count <= 0) return false;
  std::vector<Row> batch = order.empty() ? pickable_ : choose(order, count, seed_ + repeat);
  Random(seed_, repeat, order.size()).shuffle(batch);
  order.insert(order.end(), batch.begin(), batch.begin() + std::min(count, std::ssize(batch)));
  return !batch.empty();
}

void Picker::record(Replay& replay) const {
  std::size_t longest = 0;
  for (const std::vector<Row>& order : orders_) longest = std::max(longest, order.size());
  replay.source_rows = Grid<std::int64_t>({orders_.size(), longest});
  std::ranges::fill(replay.source_rows.values, no_row);
  replay.found_at = Grid<std::int64_t>({orders_.size(), pool_.test().classes.size()});
  for (std::size_t repeat = 0; repeat < orders_.size(); ++repeat) {
    for (std::int64_t labels = 0; const Row row : orders_[repeat]) {
      replay.source_rows(repeat, labels++) = pool_.table.source_rows[row];
      std::int64_t& found_at = replay.found_at(repeat, pool_.table.labels[row]);
      if (found_at == 0) found_at = labels;
    }
  }
}

}  // namespace leanset
