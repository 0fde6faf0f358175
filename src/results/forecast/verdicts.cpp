#include "results/forecast/verdicts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/names.hpp"
#include "report/text.hpp"
#include "results/forecast/scores.hpp"

namespace leanset {
namespace {

/// The step of a count's third significant digit, beyond which a forecast says nothing.
double last_digit(double rows) {
  double step = 1;
  while (std::isfinite(rows) && rows >= 1000 * step) step *= 10;
  return step;
}

double rounded_up(double rows) {
  return std::ceil(rows / last_digit(rows)) * last_digit(rows);
}

double rounded_down(double rows) {
  return std::floor(rows / last_digit(rows)) * last_digit(rows);
}

/// With as many decimals as it takes to show that the level is below the target.
std::string level_text(const Need& need) {
  constexpr int most_decimals = 15;
  int decimals = 3;
  const auto shown = [&] {
    return std::round(need.level * std::pow(10, decimals)) / std::pow(10, decimals);
  };
  while (decimals < most_decimals && shown() >= need.score) ++decimals;
  return format_fixed(shown(), decimals);
}

std::string confusion_text(const Need& need) {
  return need.confused_with.empty() ? "" : "; it is confused most with " + need.confused_with;
}

std::string reachable_text(const Points& points, const Need& need) {
  const std::string lower = format_rounded(rounded_down(need.rows_lower));
  const std::string range =
      std::isnan(need.rows_upper)
          ? fmt::format("at least {}, and it may never be reached", lower)
          : fmt::format("{} to {}", lower, format_rounded(rounded_up(need.rows_upper)));
  std::string text = fmt::format(
      "needs about {}{} (90% range: {}). {} rows: have {}, need {}, still to collect {}",
      size_in_words(points, rounded_up(need.rows)), points.grown_class.empty() ? " in all" : "",
      range, need.counted.empty() ? "Training" : need.counted + " training",
      format_rounded(need.have), format_rounded(rounded_up(need.need)),
      format_rounded(rounded_up(need.to_collect)));
  if (need.held_out == 0) return text;
  return fmt::format("{}; {} more {} held out for testing", text, format_rounded(need.held_out),
                     need.held_out == 1 ? "is" : "are");
}

std::string levels_off_text(const Points& points, const Need& need) {
  std::string text = "levels off below the target, near " + level_text(need) + confusion_text(need);
  if (std::isnan(need.rows_lower)) return text;
  return fmt::format("{}. At the top of its 90% interval it would need {}", text,
                     size_in_words(points, rounded_down(need.rows_lower)));
}

/// Whether the target is for an average that lacks some class.
bool is_partial(const Points& points, const Need& need) {
  const auto series = find_name(points.series, need.series);
  return series && is_average(points, *series) && !untested_text(points).empty();
}

std::string verdict_text(const Points& points, const Need& need) {
  switch (need.verdict) {
    case Verdict::reached:
      return fmt::format(
          "{}, from {}",
          is_partial(points, need) ? "met by the tested classes alone" : "already reached",
          size_in_words(points, need.rows));
    case Verdict::within_noise:
      return "too close to call. The last mean meets the target, but within its noise: measure "
             "more repeats or larger sizes";
    case Verdict::reachable:
      return reachable_text(points, need);
    case Verdict::uncertain:
      return fmt::format("uncertain. It needs at least {}, and may never be reached{}",
                         size_in_words(points, rounded_down(need.rows_lower)),
                         confusion_text(need));
    case Verdict::never_tested:
      return "never tested, so it has no score. Choose test rows that include the class";
    case Verdict::levels_off:
      return levels_off_text(points, need);
    case Verdict::too_few_examples:
      break;
  }
  return "too few examples to tell. Measure more sizes, or collect more of the class first";
}

std::string all_targets_text(const Points& points, const Need& deciding) {
  switch (deciding.verdict) {
    case Verdict::reached:
      return "every target is met from " + size_in_words(points, deciding.rows);
    case Verdict::within_noise:
      return "the last means meet every target, but not all beyond their noise";
    case Verdict::reachable:
      return "every target is met at about " + size_in_words(points, rounded_up(deciding.rows));
    case Verdict::uncertain:
      return fmt::format("meeting every target needs at least {}, and may never happen",
                         size_in_words(points, rounded_down(deciding.rows_lower)));
    case Verdict::levels_off:
      return "more rows alone are not expected to meet every target";
    case Verdict::too_few_examples:
    case Verdict::never_tested:
      break;
  }
  return "the rows needed for every target cannot be told yet";
}

}  // namespace

std::string target_answer(const Points& points, const Need& need) {
  std::string text = fmt::format("{}, {} for {}: {}.", need.series, need.score,
                                 score_in_words(points), verdict_text(points, need));
  if (!std::isnan(need.lost_at)) {
    text += fmt::format(" Warning: the forecast falls below the target at about {}.",
                        size_in_words(points, rounded_up(need.lost_at)));
  }
  return is_partial(points, need) ? text + " " + untested_text(points) : text;
}

std::string deciding_answer(const Points& points, const std::vector<Need>& needs) {
  const Need& deciding = needs[deciding_need(needs)];
  std::string text = fmt::format("{} at {} decides, with {}: {}.", deciding.series, deciding.score,
                                 points.classifier, all_targets_text(points, deciding));
  std::vector<std::string> doubtful;
  for (const Need& need : needs) {
    if (need.verdict == Verdict::within_noise || !std::isnan(need.lost_at)) {
      doubtful.push_back(need.series);
    }
  }
  if (!doubtful.empty() &&
      (deciding.verdict == Verdict::reached || deciding.verdict == Verdict::reachable)) {
    text += fmt::format(" But {} may not stay above the target.", format_list(doubtful, 4));
  }
  const bool any_partial =
      std::ranges::any_of(needs, [&](const Need& need) { return is_partial(points, need); });
  return any_partial ? text + " " + untested_text(points) : text;
}

}  // namespace leanset
