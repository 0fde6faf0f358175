#include "fit/targets.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>
#include <set>
#include <tuple>
#include <utility>

#include "base/names.hpp"
#include "base/option_name.hpp"
#include "fit/collect.hpp"
#include "fit/test_noise.hpp"
#include "leanset/error.hpp"

namespace leanset {
namespace {

/// How far a target is sought, as a multiple of the rows that the user has.
constexpr double search_horizon = 1000;
/// Training rows of a class below which no target is answered.
constexpr double fewest_examples = 10;
/// Below this many, a curve is said to level off only if its whole interval does.
constexpr double ample_examples = 100;
/// The multiple of their rows that a user might yet collect.
constexpr double plausible_growth = 30;
/// A forecast that gains this much over its last tenfold growth has not levelled off.
constexpr double rising_gain = 0.02;
/// Standard errors by which measured means must clear a target.
constexpr double clear_errors = 2;
/// A smaller fall does not show in a score's three decimals.
constexpr double visible_fall = 0.0005;

double parse_score(std::string_view text, const std::string& item) {
  const bool percent = text.ends_with('%');
  if (percent) text.remove_suffix(1);
  double score = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), score);
  if (percent) score /= 100;
  const bool in_range = score > 0 && score <= 1;
  if (error != std::errc() || end != text.data() + text.size() || !in_range) {
    throw UsageError(
        fmt::format("{} {}: expected CLASS=SCORE or SCORE, with a score above 0 and at most 1",
                    option_name("target"), item));
  }
  return score;
}

/// The first size after `below` at which the forecast passes a test, or NaN.
double first_size(const Forecaster& forecaster, std::size_t series, double below, double horizon,
                  auto test) {
  const auto meets = [&](double size) { return test(forecaster.at(series, size)); };
  double above = below;
  // An end of the interval may rise and then fall, so short steps come before the bisection.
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

/// The last mean meets the target. That counts if its whole interval does, and if it, or the last
/// few together, clear their noise.
void judge_measured(const Points& points, const Forecaster& forecaster, const Target& target,
                    Need& need) {
  const std::vector<Point>& known = forecaster.known(target.series);
  const double noise = noise_near(known, known.size() - 1);
  bool is_clear = false;
  double excess = 0;
  double count = 0;
  double from = undefined;
  for (auto point = known.rbegin(); point != known.rend() && point->mean >= target.score; ++point) {
    excess += point->mean - target.score;
    count += 1;
    is_clear = is_clear || excess >= clear_errors * noise * std::sqrt(count);
    from = point->size;
  }
  // The answer shows the interval for all the rows, which must agree unless it is a far forecast.
  const double last = known.back().size;
  for (const double size : {last, std::clamp(static_cast<double>(points.total), last, 2 * last)}) {
    is_clear = is_clear && forecaster.at(target.series, size).lower >= target.score;
  }
  need.verdict = is_clear ? Verdict::reached : Verdict::within_noise;
  if (is_clear) need.rows = from;

  const auto is_below = [&](const Interval& forecast) {
    return forecast.estimate < target.score - visible_fall;
  };
  // A rising forecast may start below a lucky last mean, and that is no fall.
  const double horizon = plausible_growth * points.total;
  if (!has_too_few_examples(known) && is_below(forecaster.at(target.series, horizon))) {
    need.lost_at = first_size(forecaster, target.series, last, horizon, is_below);
  }
}

void judge_forecast(const Points& points, const Forecaster& forecaster, const Standing& standing,
                    const Target& target, Need& need) {
  const double horizon = search_horizon * points.total;
  const auto first_to_meet = [&](double Interval::* side, double after) {
    return first_size(forecaster, target.series, after, horizon,
                      [&](const Interval& forecast) { return forecast.*side >= target.score; });
  };
  const std::vector<Point>& known = forecaster.known(target.series);
  const double last = known.back().size;
  // The forecast expects curves to rise, and is not believed of one that has been seen to fall.
  if (std::isnan(standing.falls_from)) need.rows = first_to_meet(&Interval::estimate, last);
  // The means may miss the target by the luck of the test rows. So only a size whose whole interval
  // is below the target is known to be too small.
  const auto too_small = std::find_if(known.rbegin(), known.rend(), [&](const Point& point) {
    return forecaster.at(target.series, point.size).upper < target.score;
  });
  const double soonest = too_small == known.rend()
                             ? known.front().size
                             : first_to_meet(&Interval::upper, too_small->size);
  if (!std::isnan(need.rows)) {
    need.verdict = Verdict::reachable;
    need.rows_lower = soonest;
    need.rows_upper = first_to_meet(&Interval::lower, last);
    return;
  }
  if (!std::isnan(soonest) && known.back().train_count < ample_examples) return;
  const double level = forecaster.at(target.series, horizon).estimate;
  const double last_gain = level - forecaster.at(target.series, horizon / 10).estimate;
  const bool still_rises = last_gain >= std::min(rising_gain, target.score - level);
  if (still_rises || soonest <= plausible_growth * points.total) {
    need.verdict = Verdict::uncertain;
    need.rows_lower = std::fmin(soonest, horizon);
  } else {
    need.verdict = Verdict::levels_off;
    need.rows_lower = soonest;
    need.level = level;
  }
}

/// Turns the training size into rows of the class, which keeps its share unless one is grown.
void count_rows(const Points& points, std::size_t series, Need& need) {
  need.counted = points.grown_class;
  need.have = points.total;
  need.held_out = std::reduce(points.held_out.begin(), points.held_out.end());
  if (const auto grown = find_name(points.series, points.grown_class)) {
    need.held_out = points.held_out[*grown];
  } else if (need.counted.empty() && !std::isnan(points.available[series])) {
    need.counted = points.series[series];
    need.have = points.available[series];
    need.held_out = points.held_out[series];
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
      targets.push_back(
          {require_name(points.series, item.substr(0, equals), option_name("target"), "class"),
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
  std::set<std::pair<std::size_t, double>> seen;
  std::erase_if(targets, [&](const Target& target) {
    return !seen.emplace(target.series, target.score).second;
  });
  if (targets.empty() && !items.empty()) {
    throw UsageError(fmt::format("{} {}: the points have no class, so name a series: {}={}",
                                 option_name("target"), items.front(), points.series.front(),
                                 items.front()));
  }
  return targets;
}

bool has_too_few_examples(std::span<const Point> known) {
  return known.size() < fewest_sizes || known.back().train_count < fewest_examples;
}

Need find_need(const Points& points, const Forecaster& forecaster, const Standing& standing,
               const Target& target) {
  Need need{.series = points.series[target.series],
            .score = target.score,
            .verdict = Verdict::too_few_examples,
            .confused_with = points.confused_with[target.series]};
  need.rows = need.rows_lower = need.rows_upper = need.lost_at = undefined;
  need.need = need.to_collect = need.level = need.test_rows_needed = undefined;
  const std::vector<Point>& known = forecaster.known(target.series);
  const double score = known.empty() ? undefined : known.back().mean;
  if (!std::isnan(standing.test_rows)) {
    need.test_rows_needed =
        std::max(test_rows_to_tell(score, target.score), fewest_rows_for_a_verdict);
  }
  const bool unseen_bar_target =
      suffers_from_unseen(standing) || 1 - standing.unseen_loss < target.score;
  if (is_never_tested(points, target.series)) {
    need.verdict = Verdict::never_tested;
  } else if (score < target.score && unseen_bar_target) {
    need.verdict = Verdict::levels_off;
  } else if (standing.test_rows < fewest_rows_for_a_verdict) {
    need.verdict = Verdict::too_few_examples;
  } else if (score >= target.score) {
    judge_measured(points, forecaster, target, need);
  } else if (!has_too_few_examples(known)) {
    judge_forecast(points, forecaster, standing, target, need);
  }
  count_rows(points, target.series, need);
  return need;
}

bool is_barred_by_unseen(const Need& need) {
  return need.verdict == Verdict::levels_off && std::isnan(need.level);
}

std::size_t deciding_need(std::span<const Need> needs) {
  const auto hardness = [](const Need& need) {
    const double rows = need.verdict == Verdict::uncertain ? need.rows_lower : need.rows;
    return std::tuple(need.verdict, std::fmax(rows, 0.0), std::fmax(need.score - need.level, 0.0));
  };
  return std::ranges::max_element(needs, {}, hardness) - needs.begin();
}

}  // namespace leanset
