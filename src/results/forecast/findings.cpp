#include "results/forecast/findings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

#include "base/names.hpp"
#include "report/text.hpp"
#include "results/forecast/scores.hpp"
#include "results/forecast/verdicts.hpp"

namespace leanset {
namespace {

/// A score that needs more test rows than this is as good as on its target.
constexpr double most_test_rows_to_ask = 5000;

/// A class with no unseen attacks of its own suffers when those of others are taken for it.
Finding find_unseen(const Points& points, std::size_t series) {
  const bool has_none = !points.unseen_share.empty() && points.unseen_share[series] == 0;
  return has_none ? Finding::absorbs_unseen_attacks : Finding::unseen_attacks;
}

bool cannot_tell_from_target(const Standing& standing, const Need& need) {
  return standing.test_rows < need.test_rows_needed &&
         need.test_rows_needed <= most_test_rows_to_ask;
}

Finding find_without_target(const Analysis& analysis, std::size_t series) {
  const Forecast& forecast = analysis.forecast;
  const Standing& standing = standing_of(forecast, series);
  if (suffers_from_unseen(standing)) return find_unseen(analysis.points, series);
  if (standing.is_worse_later) return Finding::worse_later;
  if (standing.test_rows < standing.test_rows_needed) return Finding::too_few_test_rows;
  if (forecast.too_few_examples[series]) return Finding::too_few_examples;
  if (!std::isnan(standing.falls_from)) return Finding::falls;
  if (is_vague(forecast, series)) return Finding::too_noisy;
  if (forecast.asked.sizes.back() <= analysis.points.total) return Finding::no_larger_size;
  return last_gain(forecast, series) >= worthwhile_gain ? Finding::gains : Finding::gains_little;
}

Finding find_with_target(const Analysis& analysis, std::size_t series, const Need& need) {
  const Points& points = analysis.points;
  const Standing& standing = standing_of(analysis.forecast, series);
  const bool falls = !std::isnan(standing.falls_from);
  const bool misses_later = standing.is_worse_later && later_score(points, series) < need.score;
  if (is_barred_by_unseen(need)) return find_unseen(points, series);
  if (need.verdict == Verdict::reached) {
    if (misses_later) return Finding::reached_but_not_later;
    return falls || !std::isnan(need.lost_at) ? Finding::reached_but_falls : Finding::reached;
  }
  if (misses_later) return Finding::worse_later;
  if (falls) return Finding::falls;
  if (need.verdict == Verdict::levels_off) return Finding::levels_off;

  const bool lacks_test_rows =
      cannot_tell_from_target(standing, need) || standing.test_rows < fewest_rows_for_a_verdict;
  if (need.verdict == Verdict::too_few_examples) {
    return lacks_test_rows ? Finding::too_few_test_rows : Finding::too_few_examples;
  }
  const auto total = static_cast<double>(points.total);
  if (need.rows_upper <= total) return Finding::likely_reached;
  // A range that starts below the rows in hand, and has no end, would say nothing.
  if (need.rows_lower > total || !std::isnan(need.rows_upper)) {
    return need.verdict == Verdict::reachable ? Finding::needs_rows : Finding::may_never_reach;
  }
  const bool is_loosely_known = standing.test_rows < standing.test_rows_needed;
  if (lacks_test_rows || is_loosely_known) return Finding::too_few_test_rows;
  return analysis.forecast.too_few_examples[series] ? Finding::too_few_examples
                                                    : Finding::too_close;
}

Line make_line(const Analysis& analysis, std::size_t series, const Need* need) {
  if (is_never_tested(analysis.points, series)) return {series, need, Finding::never_tested};
  if (analysis.points.available[series] == 0) return {series, need, Finding::not_in_training};
  return {series, need,
          need ? find_with_target(analysis, series, *need) : find_without_target(analysis, series)};
}

/// The forecast's priors come from curves that rise, so it expects a small gain even of random
/// labels. A gain is believed only if some score has been seen to rise.
bool shows_any_rise(const Analysis& analysis) {
  for (std::size_t series = 0; series < analysis.points.series.size(); ++series) {
    if (has_risen_lately(points_up_to(analysis.points, series, analysis.fits.fit_to))) return true;
  }
  return false;
}

/// It counts the rows of the line's own class, unless it says otherwise.
std::string rows_needed_text(const Points& points, const Need& need) {
  constexpr std::size_t column_width = 26;
  const std::string range = "needs " + counted_range(points, need);
  if (need.counted.empty()) return range + " rows in all";
  if (need.counted != need.series) return fmt::format("{} {} rows", range, need.counted);
  return range.size() + 5 <= column_width ? range + " rows" : range;
}

}  // namespace

std::vector<std::size_t> worst_first(const Analysis& analysis) {
  std::vector<std::size_t> order(analysis.points.series.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t series) {
    // Scores that look alike go by their doubt, and a class with no score comes last.
    const double shown = std::round(1000 * std::fmin(analysis.forecast.current[series], 2.0));
    return std::tuple(is_average(analysis.points, series), shown,
                      std::fmin(standing_of(analysis.forecast, series).lower, 2.0));
  });
  return order;
}

Lines find_lines(const Analysis& analysis) {
  const auto& [points, fits, backtest, forecast] = analysis;
  std::vector<std::vector<const Need*>> needs(points.series.size());
  for (const Need& need : forecast.needs) {
    if (const auto series = find_name(points.series, need.series)) needs[*series].push_back(&need);
  }
  Lines lines;
  for (const std::size_t series : worst_first(analysis)) {
    const bool is_always_shown =
        !is_average(points, series) || points.series[series] == "macro" || is_average(points, 0);
    if (needs[series].empty() && is_always_shown) needs[series].push_back(nullptr);
    for (const Need* need : needs[series]) lines.push_back(make_line(analysis, series, need));
  }
  if (!shows_any_rise(analysis)) {
    for (Line& line : lines) {
      if (line.finding == Finding::gains) line.finding = Finding::no_rise_so_far;
    }
  }
  return lines;
}

Lines lines_with(const Points& points, Lines lines, std::initializer_list<Finding> findings) {
  std::erase_if(lines, [&](const Line& line) {
    return std::ranges::count(findings, line.finding) == 0 ||
           (!line.need && is_average(points, line.series) && !is_average(points, 0));
  });
  return lines;
}

std::string name_of(const Points& points, std::size_t series) {
  constexpr std::size_t longest = 40;
  const std::string& name = points.series[series];
  if (points.series.size() == 1 && name == "all") return "the model";
  if (is_average(points, series)) return "the " + name + " average";
  // A class that is named by a number would be taken for a count.
  const bool is_number = name.find_first_not_of("0123456789.-") == std::string::npos;
  return (is_number ? "class " : "") + shorten(name, longest);
}

std::string names_of(const Points& points, const Lines& lines, std::size_t most) {
  std::vector<std::string> names;
  for (std::size_t at = 0; at < lines.size(); ++at) {
    if (at == 0 || lines[at].series != lines[at - 1].series) {
      names.push_back(name_of(points, lines[at].series));
    }
  }
  // One more name is no longer than "and 1 more".
  return format_list(names, names.size() == most + 1 ? names.size() : most);
}

double test_rows_wanted(const Forecast& forecast, const Line& line) {
  const Standing& standing = standing_of(forecast, line.series);
  if (line.need && cannot_tell_from_target(standing, *line.need)) {
    return line.need->test_rows_needed;
  }
  return standing.test_rows < standing.test_rows_needed ? standing.test_rows_needed : undefined;
}

bool is_rough(const Forecast& forecast, std::size_t size, std::size_t series) {
  constexpr double widest_plain_interval = 0.2;
  if (forecast.too_few_examples[series]) return !std::isnan(forecast.asked.estimate(size, series));
  return forecast.asked.upper(size, series) - forecast.asked.lower(size, series) >
         widest_plain_interval;
}

std::string finding_text(const Analysis& analysis, const Line& line) {
  const Points& points = analysis.points;
  switch (line.finding) {
    case Finding::never_tested:
      return "never tested";
    case Finding::not_in_training:
      return "not in training";
    case Finding::unseen_attacks:
      return "training lacks attacks";
    case Finding::absorbs_unseen_attacks:
      return "new attacks pass for it";
    case Finding::too_few_test_rows:
      return fmt::format("needs {} test rows",
                         format_rounded(rounded_up(test_rows_wanted(analysis.forecast, line))));
    case Finding::too_few_examples:
      return points_up_to(points, line.series, analysis.fits.fit_to).size() < fewest_sizes
                 ? "too few sizes to tell"
                 : "too few rows to tell";
    case Finding::worse_later:
      return "worse on later traffic";
    case Finding::falls:
      return "falls with more rows";
    case Finding::reached:
      return is_partial(points, *line.need) ? "met by tested classes" : "reached";
    case Finding::reached_but_not_later:
      return "reached, but fails later";
    case Finding::reached_but_falls:
      return "reached, but falls";
    case Finding::likely_reached:
      return "likely with all rows";
    case Finding::too_close:
      return "too close to call";
    case Finding::needs_rows:
      return rows_needed_text(points, *line.need);
    case Finding::may_never_reach:
      return "may never reach it";
    case Finding::levels_off:
      return is_rough(analysis.forecast, analysis.forecast.asked.sizes.size() - 1, line.series)
                 ? "unlikely to reach it"
                 : "levels off near " + level_text(*line.need, 2);
    case Finding::too_noisy:
      return "too noisy to tell";
    case Finding::gains:
      return "more rows should help";
    case Finding::gains_little:
      return "little to gain";
    case Finding::no_rise_so_far:
      return "no clear rise so far";
    case Finding::no_larger_size:
      break;
  }
  return "-";
}

double last_gain(const Forecast& forecast, std::size_t series) {
  return forecast.asked.estimate(forecast.asked.sizes.size() - 1, series) -
         forecast.current[series];
}

}  // namespace leanset
