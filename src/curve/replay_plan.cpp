#include "curve/replay_plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <string>

#include "base/amount.hpp"
#include "base/option_name.hpp"
#include "curve/plan.hpp"
#include "curve/replay.hpp"
#include "leanset/error.hpp"

namespace leanset {
namespace {

constexpr int default_batches = 20;
/// Random trials past the replay's end cost most, and vary least.
constexpr std::int64_t most_large_repeats = 3;

Curve plan_sizes(const Pool& pool, const std::vector<std::int64_t>& sizes, CurveOptions& options) {
  options.sizes.clear();
  for (const std::int64_t size : sizes) options.sizes.push_back(std::to_string(size));
  return plan_curve(pool, options);
}

}  // namespace

Curve plan_picked_trials(const Pool& pool, std::int64_t pickable_rows, CurveOptions options) {
  if (pickable_rows <= labels_after(0)) {
    throw Error(fmt::format(
        "too few distinct rows for {} picked: it starts from {} random labels, and there are {} to "
        "train on",
        option_name("sampling"), labels_after(0), pickable_rows));
  }
  const std::int64_t rows = pool.largest_draw();
  std::vector<std::int64_t> sizes;
  if (options.sizes.empty()) {
    // Testing a model costs about as much as picking a batch, so it follows every second one.
    for (int batches = 0; batches <= default_batches; batches += 2)
      sizes.push_back(std::min(labels_after(batches), rows));
  } else {
    sizes = parse_amounts(options.sizes, rows_available(pool), option_name("sizes"));
  }
  // A size past the pool stays as it is, to be refused.
  for (std::int64_t& size : sizes) size = size > rows ? size : std::min(size, pickable_rows);
  options.repeats = options.repeats.value_or(CurveOptions::default_replays);
  return plan_sizes(pool, sizes, options);
}

Curve plan_random_trials(const Pool& pool, const Curve& picked, CurveOptions options) {
  std::vector<std::int64_t> sizes = picked.sizes;
  for (std::int64_t size = pool.largest_draw(); size > picked.sizes.back(); size /= 2)
    sizes.push_back(size);
  options.repeats = static_cast<int>(picked.repeats());
  Curve trials = plan_sizes(pool, sizes, options);
  for (std::int64_t& repeats : std::span(trials.planned_repeats).subspan(picked.sizes.size()))
    repeats = std::min(repeats, most_large_repeats);
  return trials;
}

}  // namespace leanset
