#include "cli/test_rows.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "cli/data_options.hpp"
#include "leanset/base/amount.hpp"
#include "leanset/base/error.hpp"
#include "leanset/table/split.hpp"

namespace leanset::cli {
namespace {

std::optional<HoldoutOptions> holdout_options(const TestRowOptions& rows, std::uint64_t seed) {
  const bool by_order = !rows.reading.order_by.empty();
  const bool by_group = !rows.reading.group_by.empty();
  if (rows.holdout.empty()) {
    if (!by_order && !by_group) return std::nullopt;
    throw UsageError(std::string(by_order ? "--order-by" : "--group-by") +
                     " says how to split the rows, so it needs --holdout");
  }
  if (!rows.test.empty()) throw UsageError("give --test or --holdout, not both");
  HoldoutOptions options{.share = parse_share(rows.holdout, "--holdout"), .seed = seed};
  if (by_order) options.by = SplitBy::order;
  if (by_group) options.by = SplitBy::group;
  return options;
}

/// Rows that must stay together can keep a split far from the share that was asked for.
void note_share(const Context& context, const Split& split, double wanted) {
  const auto weigh = [&](const Shard& side) {
    const std::vector<Weight> weights = class_weights(side.table);
    return context.comm.sum(std::reduce(weights.begin(), weights.end()));
  };
  const Weight test = weigh(split.test);
  const double share = static_cast<double>(test) / (weigh(split.training) + test);
  if (std::abs(share - wanted) < 0.02) return;
  context.monitor.note(
      fmt::format("--holdout: the test rows are {:.0f}% of all, as near as the rows that must stay "
                  "together allow",
                  100 * share));
}

}  // namespace

void declare_test_rows(Options& options, TestRowOptions& rows) {
  declare_data(options, rows.data, rows.reading);
  options.add("--test DATA", &rows.test, "files of rows to test on, up to the next option",
              {.file = File::read});
  options.add("--holdout SHARE", &rows.holdout,
              "test on this share of each class, such as 30%, and train on the rest");
  options.add("--order-by COL", &rows.reading.order_by,
              "test on rows that come later by this column");
  options.add("--group-by COL", &rows.reading.group_by,
              "test on rows with unseen values of this column");
}

void require_test_rows(const TestRowOptions& rows) {
  if (!rows.has_test()) throw UsageError("give rows to test on: --test FILE or --holdout 30%");
}

TrainingAndTest read_training_and_test(const Context& context, const TestRowOptions& rows,
                                       Results& results) {
  const Communicator& comm = context.comm;
  const auto holdout = holdout_options(rows, context.common.seed);
  const Data data = read_data(comm, rows.data, rows.reading, context.monitor);
  results.data = data.summary;
  if (holdout) {
    Split split =
        context.monitor.time(comm, "split", [&] { return hold_out(comm, data.shard, *holdout); });
    note_share(context, split, holdout->share);
    return {std::move(split.training), std::move(split.test)};
  }
  if (rows.test.empty()) return {.training = data.shard};
  Data test = read_test_data(comm, rows.test, data, rows.reading, context.monitor);
  results.test_data = std::move(test.summary);
  return {data.shard, std::move(test.shard)};
}

}  // namespace leanset::cli
