// The search for a node's split. It compares the square root of the features, drawn at random.
//
// Up to 16 rows, every cut is tried. A larger node tries 16 cuts of each feature, at the levels of
// evenly spaced rows and of rare classes' rows, and then 15 more of the best feature, close to its
// best cut. A class with hundreds of rows in the node is represented by a sample of them. A rare
// class keeps all its rows, and the split is applied to every row, so the leaves are still pure.

#include "classify/forest/split_search.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

namespace leanset::forest {
namespace {

constexpr Level highest_level = std::numeric_limits<Level>::max();
/// With fewer, the cuts fit the rows that are searched too closely, and rare classes suffer.
constexpr std::size_t rows_always_searched = 256;
/// Each row weighs at least 1, and most of `most_weight` must be left for their differences.
constexpr std::size_t most_rows_searched = SearchRows::most_weight / 4;

/// How many of a class's rows in a node are searched.
std::uint32_t rows_to_search(std::size_t rows, std::size_t classes) {
  const auto more = static_cast<std::size_t>(4 * std::sqrt(static_cast<double>(rows)));
  const std::size_t most = std::max<std::size_t>(most_rows_searched / classes, 1);
  return std::min({rows, rows_always_searched + more, most});
}

/// Makes each entry stand for its share of its class's rows in the node, on a scale that fills
/// `most_weight`. Rounding up loses no row.
void scale_weights(const SearchRows& rows, std::span<const ClassRun> whole, double total) {
  const double unit =
      static_cast<double>(SearchRows::most_weight - std::ssize(rows.entries)) / total;
  auto entry = rows.entries.begin();
  for (std::size_t c = 0; c < whole.size(); ++c) {
    const double factor = unit * whole[c].count / rows.runs[c].count;
    for (const auto end = entry + rows.runs[c].count; entry != end; ++entry) {
      entry->weight = static_cast<Weight>(static_cast<double>(entry->weight) * factor) + 1;
    }
  }
}

/// The levels of evenly spaced rows.
template <std::size_t count>
std::array<const Level*, count> spaced_rows(std::span<const SearchRows::Entry> entries) {
  std::array<const Level*, count> rows;
  for (std::size_t at = 0; at < count; ++at) {
    rows[at] = entries[(2 * at + 1) * entries.size() / (2 * count)].levels;
  }
  return rows;
}

/// Even spacing passes over a rare class, and a cut that sets it apart would not be seen. So up to
/// four such classes each take two neighbouring places.
void offer_rare_classes(const SearchRows& rows, std::array<const Level*, cuts_at_once>& offered) {
  const SearchRows::Entry* first = rows.entries.data();
  std::size_t at = 0;
  for (const ClassRun run : rows.runs) {
    if (run.count * cuts_at_once < rows.entries.size()) {
      offered[at] = first[0].levels;
      offered[at + 1] = first[run.count - 1].levels;
      at = (at + 4) % cuts_at_once;
    }
    first += run.count;
  }
}

/// Puts each feature's cuts at the levels of these rows, and lowers every second cut.
template <std::size_t cuts>
void cut_at_rows(const std::array<const Level*, cuts>& rows, int lowering, Candidates& candidates) {
  auto* proposed = candidates.cuts.data();
  for (const std::size_t feature : candidates.features) {
    for (std::size_t cut = 0; cut < cuts; ++cut) {
      (*proposed)[cut] = static_cast<Level>(rows[cut][feature] - (cut % 2 == 1 ? lowering : 0));
    }
    ++proposed;
  }
  candidates.count = cuts;
}

}  // namespace

SplitSearch::SplitSearch(const Levels& levels, std::span<const Weight> counts, std::size_t classes)
    : by_row_(levels.by_row.data()),
      counts_(counts),
      features_(levels.axes.size()),
      tries_(static_cast<std::size_t>(std::sqrt(features_.size()))),
      entries_(std::min(counts.size(), std::max(most_rows_searched, classes))),
      runs_(classes),
      weights_(classes),
      nearby_(entries_.size()) {}

void SplitSearch::start_tree() {
  std::iota(features_.begin(), features_.end(), 0);
}

std::optional<Question> SplitSearch::choose(const NodeRows& node, Random& random) {
  const SearchRows rows =
      node.rows.size() <= rows_always_searched ? list_rows(node) : sample_rows(node, random);
  Question question{};
  std::int32_t most_gain = -1;
  std::size_t tried = 0;
  const auto try_features = [&](std::size_t count) {
    candidates_.features = draw_features(tried, std::min(count, most_features_at_once), random);
    tried += candidates_.features.size();
    propose_cuts(rows);
    const BestCandidate best = best_candidate(candidates_, rows, weights_.data());
    if (best.gain <= most_gain) return;
    most_gain = best.gain;
    question.feature = candidates_.features[best.place];
    question.cut = rows.entries.size() > cuts_at_once ? refine(rows, best) : best.cut;
  };
  while (tried < tries_) try_features(tries_ - tried);
  if (most_gain >= 0) return question;

  // Those features are constant here. Others are drawn, unless all are.
  const std::optional<Question> last_resort = any_question(node);
  while (last_resort && most_gain < 0 && tried < features_.size()) try_features(tries_);
  return most_gain >= 0 ? question : last_resort;
}

/// Takes every row of a small node.
SearchRows SplitSearch::list_rows(const NodeRows& node) {
  const SearchRows listed{std::span(entries_).first(node.rows.size()), node.runs};
  const std::size_t stride = features_.size();
  const Level* const by_row = by_row_;
  const Weight* const counts = counts_.data();
  SearchRows::Entry* entry = entries_.data();
  Weight total = 0;
  for (const Row row : node.rows) {
    const Weight count = counts[row];
    *entry++ = {by_row + row * stride, count};
    total += count;
  }
  if (total > SearchRows::most_weight) scale_weights(listed, node.runs, static_cast<double>(total));
  return listed;
}

/// Takes evenly spaced rows of each class, from a random start.
SearchRows SplitSearch::sample_rows(const NodeRows& node, Random& random) {
  const std::uint64_t start = random.bits();
  const std::size_t stride = features_.size();
  const Row* rows = node.rows.data();
  SearchRows::Entry* entry = entries_.data();
  ClassRun* sampled_run = runs_.data();
  double total = 0;
  for (const ClassRun run : node.runs) {
    const std::uint32_t taken = rows_to_search(run.count, node.runs.size());
    // Positions have 32 bits after the point.
    const std::uint64_t step = (std::uint64_t{run.count} << 32) / taken;
    std::uint64_t position = scale_bits(start, step);
    Weight weight = 0;
    for (const auto* const end = entry + taken; entry != end; position += step) {
      const Row row = rows[position >> 32];
      const Level* const levels = by_row_ + row * stride;
      const Weight count = counts_[row];
      __builtin_prefetch(levels);
      __builtin_prefetch(levels + stride - 1);
      *entry++ = {levels, count};
      weight += count;
    }
    total += static_cast<double>(weight) * run.count / taken;
    *sampled_run++ = {taken, run.label};
    rows += run.count;
  }
  const SearchRows sampled{{entries_.data(), entry}, {runs_.data(), sampled_run}};
  scale_weights(sampled, node.runs, total);
  return sampled;
}

std::span<const std::uint32_t> SplitSearch::draw_features(std::size_t first, std::size_t count,
                                                          Random& random) {
  const std::span<std::uint32_t> rest = std::span(features_).subspan(first);
  const std::span<std::uint32_t> drawn = rest.first(std::min(count, rest.size()));
  for (std::size_t at = 0; at < drawn.size(); ++at) {
    std::swap(rest[at], rest[at + random.below(rest.size() - at)]);
  }
  return drawn;
}

/// A small node offers each row's level. In a larger one every second cut lies just below its row,
/// so that the rows with the highest level can be set apart too.
void SplitSearch::propose_cuts(const SearchRows& rows) {
  if (rows.entries.size() <= cuts_at_once / 2) {
    cut_at_rows(spaced_rows<cuts_at_once / 2>(rows.entries), 0, candidates_);
    return;
  }
  auto offered = spaced_rows<cuts_at_once>(rows.entries);
  const bool is_large = rows.entries.size() > cuts_at_once;
  if (is_large) offer_rare_classes(rows, offered);
  cut_at_rows(offered, is_large ? 1 : 0, candidates_);
}

/// Tries the levels of rows that lie between the best cut's two neighbours.
Level SplitSearch::refine(const SearchRows& rows, BestCandidate best) {
  int below = lowest_level - 1;
  int above = highest_level + 1;
  for (const int cut : candidates_.cuts[best.place]) {
    below = std::max(below, cut < best.cut ? cut : lowest_level - 1);
    above = std::min(above, cut > best.cut ? cut : highest_level + 1);
  }
  const auto width = static_cast<unsigned>(above - below - 1);
  if (width == 1) return best.cut;
  candidates_.features = candidates_.features.subspan(best.place, 1);
  const std::size_t feature = candidates_.features[0];
  Level* const nearby = nearby_.data();
  std::size_t count = 0;
  for (const SearchRows::Entry& entry : rows.entries) {
    const Level level = entry.levels[feature];
    nearby[count] = level;
    count += (static_cast<unsigned>(level - below - 1) < width) & (level != best.cut);
  }
  if (count == 0) return best.cut;
  candidates_.cuts[0][0] = best.cut;
  candidates_.count = count < cuts_at_once / 2 ? cuts_at_once / 2 : cuts_at_once;
  for (std::size_t cut = 1; cut < cuts_at_once; ++cut) {
    const std::size_t at =
        count < cuts_at_once ? std::min(cut, count) - 1 : cut * count / cuts_at_once;
    candidates_.cuts[0][cut] = nearby[at];
  }
  return best_candidate(candidates_, rows, weights_.data()).cut;
}

/// A split that parts the first row from another, unless all the rows are alike.
std::optional<Question> SplitSearch::any_question(const NodeRows& node) const {
  const Level* const first = levels_of(node.rows[0]);
  const Level* const end = first + features_.size();
  for (const Row row : node.rows.subspan(1)) {
    const auto [one, other] = std::mismatch(first, end, levels_of(row));
    if (one != end)
      return Question{static_cast<std::uint32_t>(one - first), std::min(*one, *other)};
  }
  return std::nullopt;
}

}  // namespace leanset::forest
