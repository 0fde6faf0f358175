#include "reduce/folds.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "base/option_name.hpp"
#include "base/random.hpp"
#include "leanset/error.hpp"
#include "table/distinct.hpp"

namespace leanset {
namespace {

/// A class is rare if one fold has fewer of its rows than this, so that a single error moves its
/// recall by more than a thousandth.
constexpr std::size_t enough_rows = 1000;
/// More of a class's rows in one fold would add time, and little precision.
constexpr std::size_t plenty_of_rows = 20'000;

/// What a tally counts for each class. Unlike a confusion matrix, it is linear in the classes.
enum Kind : std::size_t { actual_rows, predicted_rows, hits, kinds };

/// Accuracy and macro-F without one block of the tally, or with all if there is no such block.
std::array<double, 2> scores_without(const Folds::Tally& tally, std::size_t left_out) {
  double all_hits = 0;
  double all_rows = 0;
  double f_measures = 0;
  double classes = 0;
  for (std::size_t label = 0; label < tally.shape[1]; ++label) {
    std::array<std::int64_t, kinds> sums{};
    for (std::size_t block = 0; block < tally.shape[0]; ++block) {
      if (block == left_out) continue;
      for (std::size_t kind = 0; kind < kinds; ++kind) sums[kind] += tally(block, label, kind);
    }
    if (sums[actual_rows] == 0) continue;
    all_hits += sums[hits];
    all_rows += sums[actual_rows];
    f_measures += 2.0 * sums[hits] / (sums[actual_rows] + sums[predicted_rows]);
    ++classes;
  }
  return {all_hits / all_rows, f_measures / classes};
}

double jackknife_error(std::span<const double> estimates) {
  const double count = estimates.size();
  const double mean = std::accumulate(estimates.begin(), estimates.end(), 0.0) / count;
  double squares = 0;
  for (const double estimate : estimates) squares += (estimate - mean) * (estimate - mean);
  return std::sqrt(squares * (count - 1) / count);
}

}  // namespace

Folds::Folds(const Table& table, std::uint64_t seed) : table_(table) {
  deal(seed);
  // Each class gets back its share of the whole, in fixed point, however much of it is validated.
  const std::vector<Weight> totals = class_weights(table);
  const double unit = 0x1p60 / std::reduce(totals.begin(), totals.end());
  std::vector<Weight> validated(totals.size());
  for (int fold = 0; fold < count_; ++fold) {
    for (const Row row : validation_rows(fold)) validated[table.labels[row]] += table.weight(row);
  }
  for (std::size_t label = 0; label < totals.size(); ++label) {
    worth_.push_back(unit * totals[label] / std::max<Weight>(validated[label], 1));
  }
}

/// Rows with equal features go together, in the turn of the rarest class among them.
void Folds::deal(std::uint64_t seed) {
  std::vector<std::size_t> sizes(table_.classes.size());
  for (const ClassId label : table_.labels) ++sizes[label];
  RowGroups groups = group_by_features(table_);
  std::vector<Row>& rarest = groups.first_row;
  for (Row row = 0; row < table_.rows(); ++row) {
    Row& so_far = rarest[groups.group_of_row[row]];
    if (sizes[table_.labels[row]] < sizes[table_.labels[so_far]]) so_far = row;
  }
  std::vector<std::vector<Row>> decks(sizes.size());
  for (const Row row : rarest) decks[table_.labels[row]].push_back(groups.group_of_row[row]);

  std::vector<std::uint8_t> hand_of_group(rarest.size(), hands);
  std::size_t turn = 0;
  for (std::size_t label = 0; label < decks.size(); ++label) {
    std::vector<Row>& deck = decks[label];
    if (sizes[label] > 0 && deck.size() < most * enough_rows) count_ = most;
    if (deck.size() == 1) continue;  // Its class would have nothing to train on.
    Random(seed, label).shuffle(deck);
    deck.resize(std::min(deck.size(), most * plenty_of_rows));
    for (const Row group : deck) hand_of_group[group] = turn++ % hands;
  }
  if (turn < most) throw Error(OPTION("auto") ": there are too few distinct rows to validate on");
  hands_.reserve(table_.rows());
  for (const Row group : groups.group_of_row) hands_.push_back(hand_of_group[group]);
}

std::vector<Row> Folds::validation_rows(int fold) const {
  std::vector<Row> rows;
  for (Row row = 0; row < hands_.size(); ++row) {
    if (validates(fold, row)) rows.push_back(row);
  }
  return rows;
}

Folds::Tally Folds::empty_tally() const {
  return Tally({blocks, table_.classes.size(), kinds});
}

void Folds::add(int fold, std::span<const ClassId> predicted, Tally& tally) const {
  auto guess = predicted.begin();
  for (const Row row : validation_rows(fold)) {
    const ClassId actual = table_.labels[row];
    const int block = hands_[row] % blocks;
    const std::int64_t worth = std::llround(std::ceil(worth_[actual] * table_.weight(row)));
    tally(block, actual, actual_rows) += worth;
    tally(block, *guess, predicted_rows) += worth;
    if (*guess++ == actual) tally(block, actual, hits) += worth;
  }
}

Quality Folds::judge(const Tally& tally, const Tally& reference) {
  std::array<double, blocks> accuracy_gaps{};
  std::array<double, blocks> macro_f_gaps{};
  for (int block = 0; block < blocks; ++block) {
    const auto own = scores_without(tally, block);
    const auto theirs = scores_without(reference, block);
    accuracy_gaps[block] = own[0] - theirs[0];
    macro_f_gaps[block] = own[1] - theirs[1];
  }
  const auto [accuracy, macro_f] = scores_without(tally, blocks);
  return {.accuracy = accuracy,
          .macro_f = macro_f,
          .accuracy_error = jackknife_error(accuracy_gaps),
          .macro_f_error = jackknife_error(macro_f_gaps)};
}

}  // namespace leanset
