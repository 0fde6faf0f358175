// Each fold grows a set of rows from its own training side, and all grow in step. At each size
// their models' predictions of the validation rows are pooled, and compared with those of models
// that had all the training side. The sizes are tried in one fixed order, until enough in a row
// pass. The rows that are kept are then chosen afresh, so a lucky set is never the one that is
// returned.

#include "reduce/row_search.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "base/count_text.hpp"
#include "base/option_name.hpp"
#include "leanset/error.hpp"
#include "reduce/row_folds.hpp"
#include "reduce/row_growth.hpp"
#include "reduce/row_validation.hpp"

namespace leanset {
namespace {

constexpr std::int64_t first_rows_of_a_class = 5;
/// With more distinct rows than this, one fold has evidence enough.
constexpr std::int64_t most_rows_for_three_folds = 300'000;

std::size_t next_size(std::size_t size) {
  return size + std::max<std::size_t>(size / 5, 16);
}

/// The rows of each class that the folds validate on.
std::vector<std::int64_t> validated_rows(const Communicator& comm, const std::vector<Split>& folds,
                                         std::size_t classes) {
  std::vector<std::int64_t> rows(classes);
  for (const Split& fold : folds)
    std::ranges::transform(rows, class_sizes(comm, fold.test.table), rows.begin(), std::plus());
  return rows;
}

/// The rows of each class that a set starts with.
std::vector<std::int64_t> first_counts(const std::vector<std::int64_t>& sizes,
                                       const RowSearchOptions& options) {
  const auto counts_up_to = [&](std::int64_t most) {
    std::vector<std::int64_t> counts;
    for (const std::int64_t size : sizes) {
      const std::int64_t usual = size <= most_rows_kept_whole ? size : first_rows_of_a_class;
      counts.push_back(std::min(size, std::max(std::min(usual, most), options.min_per_class)));
    }
    return counts;
  };
  const auto total = [](const auto& counts) { return std::reduce(counts.begin(), counts.end()); };
  std::int64_t most = most_rows_kept_whole;
  if (!options.max_rows) return counts_up_to(most);
  // Half of a small allowance is left for the rounds.
  while (most > 1 && 2 * total(counts_up_to(most)) > *options.max_rows) --most;
  const std::vector<std::int64_t> counts = counts_up_to(most);
  if (total(counts) > *options.max_rows) {
    throw UsageError(fmt::format("{} {}: keeping every class takes {} rows",
                                 option_name("max-rows"), *options.max_rows,
                                 format_count(total(counts))));
  }
  return counts;
}

/// Adds steps to the search until one is chosen, or the folds have no more rows.
void find_size(const Communicator& comm, const Table& input, const std::vector<Split>& folds,
               std::int64_t distinct_rows, std::span<const std::int64_t> counts,
               const RowSearchOptions& options, RowSearchState& state,
               const std::function<void(double)>& advanced) {
  auto& [search, progress] = state;
  RowValidation validation(comm, input, folds, options);
  search.validation_rows = static_cast<std::int64_t>(validation.rows());
  std::int64_t fold_rows = 0;
  for (std::size_t fold = 0; fold < folds.size(); ++fold) {
    RowGrowth& growth = validation.growths[fold];
    growth.start(progress.rows.size() == folds.size() ? progress.rows[fold]
                                                      : growth.first_rows(counts));
    fold_rows += comm.sum(static_cast<std::int64_t>(folds[fold].training.table.rows()));
  }
  // A fold has two thirds of the rows. Its size stands for the same share of all of them.
  const double scale =
      static_cast<double>(distinct_rows * std::ssize(folds)) / static_cast<double>(fold_rows);
  const std::int64_t most_rows = std::min(options.max_rows.value_or(distinct_rows), distinct_rows);
  std::int64_t rows = std::max(std::reduce(counts.begin(), counts.end()), progress.size);
  const std::int64_t fewest = fewest_rows(counts.size(), distinct_rows, options.promise);
  while (rows < most_rows && (options.max_rows || !progress.passes.are_enough() || rows < fewest)) {
    rows = std::min<std::int64_t>(next_size(rows), most_rows);
    RowGrowth::train_together(validation.growths);
    for (RowGrowth& growth : validation.growths)
      growth.grow(std::llround(static_cast<double>(rows) / scale));
    // The state changes only after the last call that a stop can interrupt.
    search.steps.push_back({rows, validation.losses()});
    progress.size = rows;
    progress.passes.add(search.steps.back().losses, options.promise);
    progress.rows.clear();
    for (const RowGrowth& growth : validation.growths) progress.rows.push_back(growth.rows());
    advanced(0.75 * std::log(rows) / std::log(most_rows));
  }
}

/// A forest and boosted trees go wrong in different places, and the kept rows are to serve both.
/// Boosting grows trees for each class, so with very many classes it would take most of the time.
LearnerPtr other_tree_learner(const LearnerPtr& learner, std::size_t classes) {
  constexpr std::size_t most_boosted_classes = 64;
  const std::string name = learner->identity().name;
  if (name == "xgboost") return make_forest();
  return name == "forest" && classes <= most_boosted_classes ? make_xgboost({.trees = 30})
                                                             : learner;
}

/// Goes on to `size` rows. The last sixth of them is chosen by the other kind of trees.
void grow_final_set(RowGrowth& growth, std::size_t size, const LearnerPtr& other,
                    const std::function<void()>& advanced) {
  constexpr std::size_t last_rounds = 3;
  const std::size_t last_round = size / 6 / last_rounds;
  const std::size_t own_size = size - last_rounds * last_round;
  for (std::size_t next = growth.rows().size(); next < size;) {
    if (next >= own_size) growth.use(other);
    next =
        next < own_size ? std::min(next_size(next), own_size) : std::min(next + last_round, size);
    growth.grow(next);
    advanced();
  }
}

}  // namespace

std::optional<std::vector<std::int64_t>> search_rows(const Communicator& comm,
                                                     const Shard& distinct, const Shard& input,
                                                     const RowSearchOptions& options,
                                                     RowSearchState& state,
                                                     const std::function<void(double)>& advanced) {
  const std::vector<std::int64_t> sizes = class_sizes(comm, distinct.table);
  const std::int64_t distinct_rows = std::reduce(sizes.begin(), sizes.end());
  std::vector<std::int64_t> counts = first_counts(sizes, options);
  std::vector<Split> folds;
  if (counts != sizes) {
    // Distinct rows have no groups or times to split by.
    folds = row_folds(comm, options.split_by == SplitBy::rows ? distinct : input, options.split_by,
                      distinct_rows > most_rows_for_three_folds, options.seed);
  }
  // Nothing could show what a class loses if all its rows are of one group or time.
  const std::vector<std::int64_t> validated = validated_rows(comm, folds, sizes.size());
  for (std::size_t label = 0; label < sizes.size() && !options.max_rows; ++label) {
    if (validated[label] == 0) counts[label] = sizes[label];
  }
  auto& [search, progress] = state;
  if (!progress.has_tried_all) {
    if (!folds.empty() && counts != sizes)
      find_size(comm, input.table, folds, distinct_rows, counts, options, state, advanced);
    for (std::size_t label = 0; label < sizes.size(); ++label) {
      if (sizes[label] > 0 && counts[label] == sizes[label])
        search.kept_whole.push_back(distinct.table.classes[label]);
    }
    progress.rows.clear();
    progress.has_tried_all = true;
  }
  folds.clear();
  if (!options.max_rows && !progress.passes.are_enough()) return std::nullopt;
  if (!search.steps.empty()) search.chosen = std::ssize(search.steps) - 1;

  const auto size =
      static_cast<std::size_t>(std::min(options.max_rows.value_or(progress.size), distinct_rows));
  RowGrowth growth(comm, input.table, distinct.table, whole_sample(comm, distinct, options),
                   options.learner, options.seed);
  growth.start(progress.rows.empty() ? growth.first_rows(counts) : progress.rows.front());
  grow_final_set(growth, size, other_tree_learner(options.learner, sizes.size()), [&] {
    state.progress.rows = {growth.rows()};
    advanced(0.75 + 0.25 * static_cast<double>(growth.rows().size()) / static_cast<double>(size));
  });
  std::vector<std::int64_t> kept = growth.rows();
  std::ranges::sort(kept);
  return kept;
}

}  // namespace leanset
