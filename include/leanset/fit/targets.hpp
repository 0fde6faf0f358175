#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "leanset/fit/forecaster.hpp"
#include "leanset/fit/points.hpp"

namespace leanset {

struct Target {
  std::size_t series;
  double score;
};

/// Each item is SERIES=SCORE, or a score for every class that has no target of its own.
std::vector<Target> parse_targets(const std::vector<std::string>& items, const Points& points);

/// From the easiest to the hardest.
enum class Verdict {
  reached,
  within_noise,
  reachable,
  uncertain,
  too_few_examples,
  never_tested,
  levels_off
};

/// What a target needs. A number that the verdict does not give is NaN.
struct Need {
  std::string series;
  double score;
  Verdict verdict;
  /// The training size: from which every measured mean meets the target, or at which the forecast
  /// does. The range is where its interval's ends do; an uncertain target has only the lower end.
  double rows;
  double rows_lower;
  double rows_upper;
  /// The size at which the forecast falls below a target that is met now.
  double lost_at;
  /// The class whose training rows `have`, `need` and `to_collect` count. If empty, all classes.
  std::string counted;
  double have;
  double need;
  double to_collect;
  /// The further rows of `counted`, which only test.
  double held_out;
  /// The forecast at the search horizon, if it levels off.
  double level;
  std::string confused_with;
};

/// Whether a series has too few sizes, or its class too few training rows, to answer a target.
bool has_too_few_examples(std::span<const Point> known);

Need find_need(const Points& points, const Forecaster& forecaster, const Target& target);

/// The place of the need that decides: the hardest verdict, and then the most rows.
std::size_t deciding_need(std::span<const Need> needs);

}  // namespace leanset
