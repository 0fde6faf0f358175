#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "base/option_name.hpp"
#include "leanset/unlabelled.hpp"
#include "report/text.hpp"
#include "results/batch/batch.hpp"
#include "table/split.hpp"

namespace leanset {
namespace {

/// In the order of PickReason.
constexpr std::array<std::string_view, pick_reason_names.size()> reason_titles{
    "unsure between two classes", "like a rare class", "unlike anything labelled",
    "random, to test on"};

std::string format_rows(std::int64_t count) {
  return format_count(count, "row", "rows");
}

std::string what_was_picked(const PickedBatch& batch) {
  const std::string files = batch.pool_names.size() > 2
                                ? fmt::format("{} files", batch.pool_names.size())
                                : format_list(batch.pool_names);
  const std::string pool = fmt::format("{} in {}", format_rows(batch.pool_rows), files);
  if (batch.rows.empty())
    return fmt::format("Picked nothing: the pool of {} has no new row.", pool);
  return fmt::format("Picked {} to label, from the pool of {}.",
                     format_rows(std::ssize(batch.rows)), pool);
}

TextTable rows_by_reason(const PickedBatch& batch) {
  TextTable table{{"why", "rows"}};
  for (std::size_t reason = 0; reason < reason_titles.size(); ++reason) {
    const auto count =
        std::ranges::count(batch.rows, static_cast<PickReason>(reason), &PickedRow::reason);
    if (count > 0) table.rows.push_back({std::string(reason_titles[reason]), format_count(count)});
  }
  return table;
}

std::string rarest_classes(const PickedBatch& batch) {
  constexpr std::size_t most_named = 3;
  std::vector<std::size_t> order(batch.classes.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t at) { return batch.training_counts[at]; });
  order.resize(std::min(most_named, order.size() - 1));
  std::vector<std::string> named;
  named.reserve(order.size());
  for (const std::size_t at : order) {
    named.push_back(
        fmt::format("{} ({})", batch.classes[at], format_count(batch.training_counts[at])));
  }
  return fmt::format("The rarest {} {}.", named.size() == 1 ? "is" : "are", format_list(named));
}

std::string what_is_known(const PickedBatch& batch) {
  const std::string rows =
      format_count(std::reduce(batch.training_counts.begin(), batch.training_counts.end()),
                   "distinct labelled row", "distinct labelled rows");
  if (batch.classes.empty()) {
    return "There were no labels to learn from, so the batch is spread over the pool, and has no "
           "guesses.";
  }
  if (batch.classes.size() == 1) {
    return fmt::format(
        "The only class so far is {}, with {}, so the batch seeks rows unlike those.",
        batch.classes.front(), rows);
  }
  return fmt::format("The model ({}) learnt {} classes from {}. {}", batch.classifier,
                     batch.classes.size(), rows, rarest_classes(batch));
}

void add_caveats(const PickedBatch& batch, Summary& summary) {
  if (!batch.rows.empty() && std::ssize(batch.rows) < batch.wanted_rows) {
    summary.caveat(fmt::format(
        "The batch has fewer than the {} asked for, since every other row of the pool is labelled "
        "or picked, or is a copy of such a row.",
        format_rows(batch.wanted_rows)));
  }
  if (batch.waiting_rows > 0) {
    summary.caveat(fmt::format("Earlier batches have {} with no label yet. None was picked again.",
                               format_rows(batch.waiting_rows)));
  }
  const auto random_rows = std::ranges::count(batch.rows, PickReason::random, &PickedRow::reason);
  if (!batch.rows.empty() && batch.test_rows < fewest_test_rows - random_rows) {
    const std::int64_t test_rows = batch.test_rows + random_rows;
    summary.caveat(fmt::format(
        "Scores on picked rows mislead, so `curve` and `evaluate` need {} labelled random rows, or "
        "other rows for {}. With this batch you {}; {} draws more.",
        fewest_test_rows, option_name("test"),
        test_rows == 0 ? "still have none" : fmt::format("have {}", test_rows),
        option_name("random")));
  }
}

TextTable rows_by_class(const PickedBatch& batch) {
  TextTable table{{"class", "distinct labelled rows", "guessed in this batch"}};
  for (std::size_t at = 0; at < batch.classes.size(); ++at) {
    table.rows.push_back(
        {batch.classes[at], format_count(batch.training_counts[at]),
         format_count(std::ranges::count(batch.rows, batch.classes[at], &PickedRow::guess))});
  }
  return table;
}

}  // namespace

void summarise_batch(const Results& results, Summary& summary) {
  const auto* batch = results.find<PickedBatch>();
  if (!batch) return;
  summary.answer(what_was_picked(*batch));
  if (!batch->rows.empty()) {
    summary.answer(rows_by_reason(*batch));
    std::string known = what_is_known(*batch);
    if (batch->test_rows > 0) {
      known += fmt::format(" Labels of {} were kept back for testing.",
                           format_count(batch->test_rows, "random row", "random rows"));
    }
    summary.answer(std::move(known));
    summary.answer(fmt::format(
        "Next, fill in the batch's '{}' column. Then give it, with the other labelled files, to "
        "`curve` to see whether to stop, or to `pick` for another batch.",
        batch->label));
  }
  add_caveats(*batch, summary);
  if (batch->classes.empty()) return;
  summary.heading("Batch");
  summary.table(rows_by_class(*batch));
}

}  // namespace leanset
