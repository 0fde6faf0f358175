#include "leanset/fit/targets.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <tuple>

#include "fit/collect.hpp"
#include "leanset/base/error.hpp"
#include "leanset/base/names.hpp"

namespace leanset {
namespace {

constexpr std::size_t fewest_sizes = 3;
/// Training rows of a class below which no target is answered.
constexpr double fewest_examples = 10;
/// Below this many, a curve is said to level off only if its whole interval does.
constexpr double ample_examples = 100;

double parse_score(std::string_view text, const std::string& item) {
  const bool percent = text.ends_with('%');
  if (percent) text.remove_suffix(1);
  double score = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), score);
  if (percent) score /= 100;
  const bool in_range = score > 0 && score <= 1;
  if (error != std::errc() || end != text.data() + text.size() || !in_range) {
    throw UsageError(fmt::format(
        "--target {}: expected CLASS=SCORE or SCORE, with a score above 0 and at most 1", item));
  }
  return score;
}

/// The first size after the known ones at which a side of the forecast meets the target, or NaN.
double first_size(const Forecaster& forecaster, const Target& target, double Interval::* side,
                  double horizon) {
  const auto meets = [&](double size) {
    return forecaster.at(target.series, size).*side >= target.score;
  };
  double below = forecaster.known(target.series).back().size;
  double above = below;
  // A side may rise and then fall, so walk out in short steps before bisecting.
  do {
    if (above >= horizon) return undefined;
    below = above;
    above = std::ceil(std::min(1.25 * above, horizon));
  } while (!meets(above));
  while (above - below > std::max(1.0, 1e-9 * above)) {
    const double middle = std::floor((below + above) / 2);
    (meets(middle) ? above : below) = middle;
  }
  return above;
}

void judge(const Forecaster& forecaster, const Target& target, double horizon, Need& need) {
  const std::vector<Point>& known = forecaster.known(target.series);
  for (auto point = known.rbegin(); point != known.rend() && point->mean >= target.score; ++point) {
    need.verdict = Verdict::reached;
    need.rows = point->size;
  }
  if (need.verdict == Verdict::reached || has_too_few_examples(known)) return;

  need.rows = first_size(forecaster, target, &Interval::estimate, horizon);
  const double soonest = first_size(forecaster, target, &Interval::upper, horizon);
  if (!std::isnan(need.rows)) {
    need.verdict = Verdict::reachable;
    need.rows_lower = soonest;
    need.rows_upper = first_size(forecaster, target, &Interval::lower, horizon);
  } else if (std::isnan(soonest) || !(known.back().train_count < ample_examples)) {
    need.verdict = Verdict::levels_off;
    need.rows_lower = soonest;
    need.level = forecaster.at(target.series, horizon).estimate;
  }
}

/// Turns the training size into rows of the class, which keeps its share unless one is grown.
void count_rows(const Points& points, std::size_t series, Need& need) {
  need.counted = points.grown_class;
  need.have = points.total;
  if (need.counted.empty() && !std::isnan(points.available[series])) {
    need.counted = points.series[series];
    need.have = points.available[series];
  }
  if (std::isnan(need.rows)) return;
  need.need = std::ceil(need.rows * need.have / points.total);
  need.to_collect = std::max(need.need - need.have, 0.0);
}

}  // namespace

std::vector<Target> parse_targets(const std::vector<std::string>& items, const Points& points) {
  std::vector<Target> targets;
  std::vector<double> for_every_class;
  for (const std::string& item : items) {
    const std::size_t equals = item.rfind('=');
    if (equals == std::string::npos) {
      for_every_class.push_back(parse_score(item, item));
    } else {
      targets.push_back({require_name(points.series, item.substr(0, equals), "--target", "class"),
                         parse_score(std::string_view(item).substr(equals + 1), item)});
    }
  }
  const std::vector<Target> named = targets;
  for (std::size_t series = 0; series < points.series.size(); ++series) {
    if (is_average(points, series) || std::ranges::count(named, series, &Target::series) > 0) {
      continue;
    }
    for (const double score : for_every_class) targets.push_back({series, score});
  }
  if (targets.empty() && !items.empty()) {
    throw UsageError(fmt::format("--target {}: the points have no class, so name a series: {}={}",
                                 items.front(), points.series.front(), items.front()));
  }
  return targets;
}

bool has_too_few_examples(std::span<const Point> known) {
  return known.size() < fewest_sizes || known.back().train_count < fewest_examples;
}

Need find_need(const Points& points, const Forecaster& forecaster, const Target& target) {
  Need need{.series = points.series[target.series],
            .score = target.score,
            .verdict = Verdict::too_few_examples,
            .confused_with = points.confused_with[target.series]};
  need.rows = need.rows_lower = need.rows_upper = undefined;
  need.need = need.to_collect = need.level = undefined;
  judge(forecaster, target, search_horizon * points.total, need);
  count_rows(points, target.series, need);
  return need;
}

std::size_t deciding_need(std::span<const Need> needs) {
  const auto hardness = [](const Need& need) {
    return std::tuple(need.verdict, std::fmax(need.rows, 0.0),
                      std::fmax(need.score - need.level, 0.0));
  };
  return std::ranges::max_element(needs, {}, hardness) - needs.begin();
}

}  // namespace leanset
