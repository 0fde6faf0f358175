#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "leanset/archive/curve.hpp"
#include "leanset/report/text.hpp"
#include "report/scores.hpp"
#include "report/sections.hpp"

namespace leanset {
namespace {

std::string rows_text(double rows) {
  return format_count(std::llround(rows));
}

std::string interval_text(const Outlook& outlook, std::size_t size, std::size_t series) {
  if (std::isnan(outlook.estimate(size, series))) return "-";
  return fmt::format("{} ({} to {})", format_fixed(outlook.estimate(size, series)),
                     format_fixed(outlook.lower(size, series)),
                     format_fixed(outlook.upper(size, series)));
}

double gain(const Forecast& forecast, std::size_t size, std::size_t series) {
  return forecast.asked.estimate(size, series) - forecast.current[series];
}

std::string gain_text(double change) {
  // Adding 0 turns a rounded -0 into 0.
  return std::isnan(change) ? "-" : fmt::format("{:+.3f}", std::round(change * 1000) / 1000 + 0.0);
}

/// The sizes from `first`, as many as fit on a line.
TextTable forecast_table(const Points& points, const Forecast& forecast, std::size_t first,
                         std::size_t last) {
  const Outlook& asked = forecast.asked;
  TextTable table{.header = {"class", "all rows"}};
  for (std::size_t size = first; size < last; ++size) {
    table.header.push_back(fmt::format("at {} ({})", format_count(asked.sizes[size]),
                                       relative_size(points, asked.sizes[size])));
    table.header.emplace_back("gain");
  }
  for (std::size_t series = 0; series < asked.series.size(); ++series) {
    auto& row = table.rows.emplace_back();
    row = {asked.series[series] + (forecast.too_few_examples[series] ? " *" : ""),
           format_fixed(forecast.current[series])};
    for (std::size_t size = first; size < last; ++size) {
      row.push_back(interval_text(asked, size, series));
      row.push_back(gain_text(gain(forecast, size, series)));
    }
  }
  return table;
}

/// Which classes gain from the largest size asked for, and how much.
std::string gain_answer(const Points& points, const Forecast& forecast) {
  constexpr double worthwhile = 0.01;
  const Outlook& asked = forecast.asked;
  const std::size_t size = asked.sizes.size() - 1;
  std::vector<std::size_t> judged;
  std::vector<std::string> unjudged;
  for (std::size_t series = 0; series < asked.series.size(); ++series) {
    if (forecast.too_few_examples[series]) {
      if (!is_average(points, series)) unjudged.push_back(asked.series[series]);
    } else if (!is_average(points, series) || is_average(points, 0)) {
      judged.push_back(series);
    }
  }
  std::ranges::stable_sort(judged, {}, [&](auto series) { return -gain(forecast, size, series); });
  const bool grows = asked.sizes[size] > points.total;
  std::vector<std::string> changes;
  for (const std::size_t series : judged) {
    if (grows && gain(forecast, size, series) < worthwhile) break;
    changes.push_back(fmt::format(
        "{} {}{}", asked.series[series],
        grows ? fmt::format("from {} to ", format_fixed(forecast.current[series])) : "at ",
        interval_text(asked, size, series)));
  }
  std::vector<std::string> parts;
  if (!changes.empty()) parts.push_back("expect " + format_list(changes, 4));
  if (changes.size() < judged.size()) {
    parts.push_back(fmt::format("no {}class is expected to gain {}",
                                changes.empty() ? "" : "other ", worthwhile));
  }
  if (!unjudged.empty())
    parts.push_back("too few examples to tell for " + format_list(unjudged, 4));
  if (parts.empty()) parts.emplace_back("too few examples to tell");
  return fmt::format("{} at {} ({}): {}.", score_in_words(points),
                     size_in_words(points, asked.sizes[size]),
                     relative_size(points, asked.sizes[size]), fmt::join(parts, "; "));
}

std::string reachable_text(const Points& points, const Need& need) {
  const std::string range =
      std::isnan(need.rows_upper)
          ? fmt::format("at least {}, and it may never be reached", rows_text(need.rows_lower))
          : fmt::format("{} to {}", rows_text(need.rows_lower), rows_text(need.rows_upper));
  return fmt::format("needs about {}{} (90% range: {}). {}: have {}, need {}, still to collect {}",
                     size_in_words(points, need.rows), points.grown_class.empty() ? " in all" : "",
                     range, need.counted.empty() ? "Rows" : need.counted + " rows",
                     rows_text(need.have), rows_text(need.need), rows_text(need.to_collect));
}

std::string levels_off_text(const Points& points, const Need& need) {
  std::string text = fmt::format("levels off below the target, near {}", format_fixed(need.level));
  if (!need.confused_with.empty()) text += "; it is confused most with " + need.confused_with;
  if (std::isnan(need.rows_lower)) return text;
  return fmt::format("{}. At the top of its 90% interval it would need {}", text,
                     size_in_words(points, need.rows_lower));
}

std::string verdict_text(const Points& points, const Need& need) {
  if (need.verdict == Verdict::reached) {
    return "already reached, from " + size_in_words(points, need.rows);
  }
  if (need.verdict == Verdict::reachable) return reachable_text(points, need);
  if (need.verdict == Verdict::levels_off) return levels_off_text(points, need);
  return "too few examples to tell. Measure more sizes, or collect more of the class first";
}

std::string deciding_answer(const Points& points, const std::vector<Need>& needs) {
  const Need& need = needs[deciding_need(needs)];
  const std::string opening =
      fmt::format("{} at {} decides, with {}", need.series, need.score, points.classifier);
  if (need.verdict == Verdict::levels_off) {
    return opening + ": more rows alone are not expected to meet every target.";
  }
  if (need.verdict == Verdict::too_few_examples) {
    return opening + ": the rows needed for every target cannot be told yet.";
  }
  return fmt::format("{}: every target is met {} {}.", opening,
                     need.verdict == Verdict::reached ? "from" : "at about",
                     size_in_words(points, need.rows));
}

}  // namespace

void summarise_forecast(const Group& archive, Summary& summary) {
  const auto points = load<Points>(archive);
  const Forecast forecast = load<Analysis>(archive).forecast;
  ArchiveLayout::from(archive).require(points.series == forecast.asked.series, "forecast");
  const bool any_thin = std::ranges::count(forecast.too_few_examples, true) > 0;
  summary.heading("Forecast");
  summary.paragraph(fmt::format("{}, with 90% intervals. The gain is over training on all {}.{}",
                                score_in_words(points), size_in_words(points, points.total),
                                any_thin ? " A star: too few examples or sizes to rely on." : ""));
  constexpr std::size_t sizes_a_line = 2;
  const std::size_t sizes = forecast.asked.sizes.size();
  for (std::size_t first = 0; first < sizes; first += sizes_a_line) {
    summary.table(forecast_table(points, forecast, first, std::min(first + sizes_a_line, sizes)));
  }

  if (forecast.needs.empty()) summary.answer(gain_answer(points, forecast));
  for (const Need& need : forecast.needs) {
    summary.answer(fmt::format("{}, {} for {}: {}.", need.series, need.score,
                               score_in_words(points), verdict_text(points, need)));
  }
  if (forecast.needs.size() > 1) summary.answer(deciding_answer(points, forecast.needs));
}

}  // namespace leanset
