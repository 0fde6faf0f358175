// A forecast holds for more rows of the kind that was measured. These are the checks on whether
// such rows are what a class lacks: its curve may fall, later traffic may differ, or the test rows
// may hold attacks that no training row shows.

#include "fit/standing.hpp"

#include <algorithm>
#include <cmath>

#include "base/amount.hpp"
#include "base/names.hpp"
#include "base/option_name.hpp"
#include "fit/collect.hpp"
#include "fit/test_noise.hpp"

namespace leanset {
namespace {

/// With no target, a verdict needs the score to within this.
constexpr double widest_margin = 0.1;
/// Smaller drops are not worth a warning, however sure they are.
constexpr double least_fall = 0.01;
constexpr double least_later_drop = 0.02;
constexpr double serious_unseen_loss = 0.05;
/// A fall is sought among all earlier sizes, so it must pass more standard errors than one test.
constexpr double fall_errors = 3;
/// A random split leaves a label out of training only if it has fewer rows than this.
constexpr double fewest_unseen_rows = 5;

/// The interval is longer on the side that faces 0.5, so that side decides.
double test_rows_to_know(double score) {
  return test_rows_to_tell(score, score + std::copysign(widest_margin, 0.5 - score));
}

/// Whether one mean lies above another by more than their noise.
bool is_clearly_above(std::span<const Point> known, std::size_t high, std::size_t low) {
  const auto variance = [&](std::size_t place) {
    // Two repeats may agree by chance, so the noise is at least that of the rows that they test.
    const Point& point = known[place];
    const double tested = point.test_count * point.repeats;
    const double padded = (point.mean * tested + 1) / (tested + 2);
    return std::fmax(std::pow(noise_near(known, place), 2), padded * (1 - padded) / tested);
  };
  const double drop = known[high].mean - known[low].mean;
  return drop >= least_fall && drop >= fall_errors * std::sqrt(variance(high) + variance(low));
}

/// The size of the best mean that is clearly above the last, unless the curve has turned up since.
double find_fall(std::span<const Point> known) {
  const std::size_t last = known.size() - 1;
  std::size_t best = last;
  for (std::size_t place = 0; place < last; ++place) {
    if (known[place].mean > known[best].mean && is_clearly_above(known, place, last)) best = place;
  }
  for (std::size_t place = best + 1; place < last; ++place) {
    if (is_clearly_above(known, last, place)) return undefined;
  }
  return best == last ? undefined : known[best].size;
}

bool is_worse_later(const Points& points, std::size_t series, const Interval& measured) {
  if (points.later.empty()) return false;
  const double later_share = parse_share(default_holdout, option_name("holdout"));
  Interval later = share_interval(points.later[series], later_share * points.available[series]);
  if (!points.later_upper.empty()) later.upper = points.later_upper[series];
  return measured.estimate - later.estimate >= least_later_drop && later.upper < measured.lower;
}

/// The test rows of a class, and the errors if all unseen attacks are mistaken.
struct UnseenErrors {
  double tested = 0;
  double missed = 0;
  double false_alarms = 0;

  double loss(const Points& points) const {
    if (missed + false_alarms == 0) return 0;
    if (points.metric == metric_title({Measure::precision})) {
      return false_alarms > 0 ? false_alarms / (tested - missed + false_alarms) : 0;
    }
    if (points.metric == metric_title({Measure::recall}) || !points.fpr.empty()) {
      return missed > 0 ? missed / tested : 0;
    }
    return (missed + false_alarms) / (2 * tested - missed + false_alarms);
  }
};

/// Unseen attacks are taken for the class that their own is confused with most, so they lower the
/// scores of both.
std::vector<double> find_unseen_losses(const Points& points) {
  std::vector<double> losses(points.series.size());
  if (points.unseen_share.empty()) return losses;
  std::vector<UnseenErrors> errors(losses.size());
  for (std::size_t series = 0; series < errors.size(); ++series) {
    if (is_average(points, series)) continue;
    errors[series].tested = std::fmax(points.test_count(points.sizes.size() - 1, series), 0.0);
    const double unseen = std::fmax(points.unseen_share[series] * errors[series].tested, 0.0);
    if (std::round(unseen) < fewest_unseen_rows) continue;
    errors[series].missed = unseen;
    const auto other = find_name(points.series, points.confused_with[series]);
    if (other && !points.confused_with[series].empty()) errors[*other].false_alarms += unseen;
  }
  // The classes come before their averages.
  for (std::size_t series = 0; series < errors.size(); ++series) {
    losses[series] = errors[series].loss(points);
    if (!is_average(points, series)) continue;
    double weights = 0;
    for (std::size_t own = 0; own < series; ++own) {
      if (errors[own].tested == 0) continue;
      const double weight = points.series[series] == "macro" ? 1 : errors[own].tested;
      weights += weight;
      losses[series] += (losses[own] - losses[series]) * weight / weights;
    }
  }
  return losses;
}

/// The noise that the test rows give an average is not known. So an average falls, or is worse on
/// later traffic, only if one of its classes is.
void let_averages_follow_classes(const Points& points, std::vector<Standing>& standings) {
  bool has_classes = false;
  bool any_falls = false;
  bool any_is_worse_later = false;
  for (std::size_t series = 0; series < standings.size(); ++series) {
    if (is_average(points, series)) continue;
    has_classes = true;
    any_falls = any_falls || !std::isnan(standings[series].falls_from);
    any_is_worse_later = any_is_worse_later || standings[series].is_worse_later;
  }
  if (!has_classes) return;
  for (Standing& standing : standings) {
    if (!any_falls) standing.falls_from = undefined;
    if (!any_is_worse_later) standing.is_worse_later = false;
  }
}

}  // namespace

double noise_near(std::span<const Point> known, std::size_t place) {
  constexpr std::size_t window = 3;
  const std::size_t end = std::min(std::max(place + 2, window), known.size());
  std::vector<double> variances;
  for (std::size_t at = end - std::min(window, end); at < end; ++at) {
    if (!std::isnan(known[at].standard_error)) {
      variances.push_back(std::pow(known[at].standard_error, 2));
    } else if (at > 0) {
      variances.push_back(std::pow(known[at].mean - known[at - 1].mean, 2) / 2);
    }
  }
  return std::sqrt(defined_mean(variances));
}

bool has_risen_lately(std::span<const Point> known) {
  // Even a model that guesses gains at the smallest sizes, as it comes to see every class.
  constexpr double recent_factor = 16;
  for (std::size_t place = 0; place + 1 < known.size(); ++place) {
    const bool is_recent = known[place + 1].size * recent_factor > known.back().size;
    // Without a standard error, the noise would be judged from the very steps of the rise.
    const bool is_above = std::isnan(known[place].standard_error)
                              ? known.back().mean - known[place].mean >= least_fall
                              : is_clearly_above(known, known.size() - 1, place);
    if (is_recent && is_above) return true;
  }
  return false;
}

bool suffers_from_unseen(const Standing& standing) {
  return standing.unseen_loss >= serious_unseen_loss;
}

std::vector<Standing> find_standings(const Points& points, const Forecaster& forecaster) {
  const std::vector<double> unseen_losses = find_unseen_losses(points);
  std::vector<Standing> standings(points.series.size(), unknown_standing);
  for (std::size_t series = 0; series < standings.size(); ++series) {
    const std::vector<Point>& known = forecaster.known(series);
    if (known.empty()) continue;
    const Interval now = forecaster.at(series, static_cast<double>(points.total));
    const Interval measured = forecaster.at(series, known.back().size);
    Standing& standing = standings[series];
    standing.lower = now.lower;
    standing.upper = now.upper;
    standing.test_rows = std::round(rows_tested(points, series, place_of(points, known.back())));
    standing.unseen_loss = std::min(unseen_losses[series], 1 - measured.estimate);
    if (!std::isnan(standing.test_rows)) {
      standing.test_rows_needed =
          std::max(test_rows_to_know(measured.estimate), fewest_rows_for_a_verdict);
    }
    standing.is_worse_later = is_worse_later(points, series, measured);
    if (standing.test_rows < fewest_rows_for_a_verdict) continue;
    standing.falls_from = find_fall(known);
  }
  let_averages_follow_classes(points, standings);
  return standings;
}

}  // namespace leanset
