#include "results/forecast/scores.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "report/text.hpp"

namespace leanset {
namespace {

/// The smallest and largest sizes, and those that come nearest to the paper's 10%, 20% and 50%.
std::set<std::size_t> sizes_to_show(const Points& points) {
  constexpr std::size_t most = 5;
  std::set<std::size_t> shown = {0, points.sizes.size() - 1};
  const auto show_nearest = [&](double wanted) {
    const auto distance = [&](std::int64_t size) { return std::abs(std::log(size / wanted)); };
    const auto nearest = std::ranges::min_element(points.sizes, {}, distance);
    if (shown.size() < most) shown.insert(nearest - points.sizes.begin());
  };
  for (const double share : {0.1, 0.2, 0.5}) show_nearest(share * rows_in_pool(points));
  for (const std::size_t quarter : {2, 1, 3}) {
    show_nearest(points.sizes[points.sizes.size() * quarter / 4]);
  }
  return shown;
}

/// The step of a count's second significant digit.
double last_digit(double rows) {
  double step = 1;
  while (std::isfinite(rows) && rows >= 100 * step) step *= 10;
  return step;
}

}  // namespace

std::string size_in_words(const Points& points, double size) {
  const std::string kind = points.grown_class.empty() ? "" : points.grown_class + " ";
  return fmt::format("{} {}{}{}", format_rounded(size),
                     points.counts_distinct_rows ? "distinct " : "", kind,
                     std::round(size) == 1 ? "row" : "rows");
}

std::string total_in_words(const Points& points, double size) {
  return size_in_words(points, size) + (points.grown_class.empty() ? " in all" : "");
}

double rounded_up(double rows) {
  return std::ceil(rows / last_digit(rows)) * last_digit(rows);
}

double rounded_down(double rows) {
  return std::floor(rows / last_digit(rows)) * last_digit(rows);
}

std::string relative_size(const Points& points, std::int64_t size) {
  const double ratio = static_cast<double>(size) / points.total;
  if (ratio >= 100) return format_rounded(ratio) + "x";
  return ratio > 1 ? fmt::format("{:.3g}x", ratio) : fmt::format("{:.3g}%", 100 * ratio);
}

std::string metric_in_words(const Points& points) {
  if (!points.fpr.empty()) return fmt::format("recall at {} FPR", points.fpr);
  if (points.metric == metric_title({Measure::f})) return "F1";
  const bool is_novel = points.metric == metric_title({Measure::novel_f});
  return is_novel ? "F1 of rows without a duplicate in training" : points.metric;
}

std::string score_in_words(const Points& points) {
  const std::string words = fmt::format("{} with {}", metric_in_words(points), points.classifier);
  return points.prevalence.empty() ? words : fmt::format("{} at {}", words, points.prevalence);
}

std::string untested_text(const Points& points) {
  std::vector<std::string> untested;
  for (std::size_t series = 0; series < points.series.size(); ++series) {
    if (is_never_tested(points, series)) untested.push_back(points.series[series]);
  }
  if (untested.empty()) return "";
  return fmt::format("The averages leave out {} (never tested).", format_list(untested));
}

const Standing& standing_of(const Forecast& forecast, std::size_t series) {
  return forecast.standings.empty() ? unknown_standing : forecast.standings[series];
}

double later_score(const Points& points, std::size_t series) {
  return points.later.empty() ? undefined : points.later[series];
}

bool is_vague(const Forecast& forecast, std::size_t series) {
  constexpr double widest_useful = 0.75;
  if (forecast.too_few_examples[series]) return false;
  const Outlook& asked = forecast.asked;
  for (std::size_t size = 0; size < asked.sizes.size(); ++size) {
    if (asked.upper(size, series) - asked.lower(size, series) > widest_useful) return true;
  }
  return false;
}

std::string doubt_mark(const Forecast& forecast, std::size_t series) {
  if (forecast.too_few_examples[series]) return " *";
  return is_vague(forecast, series) ? " ?" : "";
}

TextTable score_table(const Points& points) {
  const std::set<std::size_t> shown = sizes_to_show(points);
  TextTable table{.header = {"class", "rows"}};
  for (const std::size_t size : shown) {
    table.header.push_back("at " + format_count(points.sizes[size]));
  }
  for (std::size_t series = 0; series < points.series.size(); ++series) {
    const double rows = points.available[series];
    auto& row = table.rows.emplace_back();
    row = {points.series[series], std::isnan(rows) ? "" : format_rounded(rows)};
    for (const std::size_t size : shown) row.push_back(format_fixed(points.mean(size, series)));
  }
  return table;
}

}  // namespace leanset
