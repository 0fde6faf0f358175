#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "base/names.hpp"
#include "report/plot/plots.hpp"
#include "results/forecast/findings.hpp"
#include "results/forecast/forecast.hpp"
#include "results/forecast/scores.hpp"

namespace leanset {
namespace {

using plot::Chart;
using plot::Dash;
using plot::Look;
using plot::Trace;

/// The colours before it are those of the curve and the two fits.
constexpr std::size_t later_colour = 3;

struct Measured {
  std::string label;
  const Analysis& analysis;
};

Trace means(const Points& points, std::size_t series, std::string label, std::size_t colour) {
  Trace trace{std::move(label), {Look::marks, colour}};
  for (const Point& point : points_up_to(points, series, points.sizes.back())) {
    trace.x.push_back(point.size);
    trace.y.push_back(point.mean);
    trace.low.push_back(std::clamp(point.mean - point.deviation, 0.0, 1.0));
    trace.high.push_back(std::clamp(point.mean + point.deviation, 0.0, 1.0));
  }
  return trace;
}

Trace forecast(const Outlook& band, std::size_t series, std::string label, const Look& look) {
  Trace trace{std::move(label), look};
  for (std::size_t size = 0; size < band.sizes.size(); ++size) {
    trace.x.push_back(static_cast<double>(band.sizes[size]));
    trace.y.push_back(band.estimate(size, series));
    trace.low.push_back(band.lower(size, series));
    trace.high.push_back(band.upper(size, series));
  }
  return trace;
}

/// A model may be unbounded, so it does not get to choose the range.
void add_fits(const Analysis& analysis, std::size_t series, Chart& chart) {
  constexpr int steps = 80;
  const auto first = static_cast<double>(analysis.points.sizes.front());
  const auto last = static_cast<double>(
      std::max(analysis.points.sizes.back(), analysis.forecast.band.sizes.back()));
  std::size_t drawn = 0;
  for (const ModelFits& fits : analysis.fits.models) {
    // An archive may come from a version with other models.
    const CurveModel* model = find_model(fits.model);
    if (model == nullptr || !model->is_drawn || model->parameter_names() != fits.parameter_names) {
      continue;
    }
    ++drawn;
    const Look look{Look::line, drawn, drawn % 2 == 1 ? Dash::dashed : Dash::dotted};
    Trace trace{.label = fits.model + " fit", .look = look, .widens_axes = false};
    for (int step = 0; step <= steps; ++step) {
      trace.x.push_back(first * std::pow(last / first, 1.0 * step / steps));
      trace.y.push_back((*model)(fits.fits[series].parameters, trace.x.back()));
    }
    chart.traces.push_back(std::move(trace));
  }
}

/// `occurrence` tells a class named "macro" from the average of that name.
Chart draw_series(const std::vector<Measured>& curves, const std::string& name, int occurrence,
                  bool draw_fits) {
  Chart chart{.title = name, .x = plot::Axis(plot::Spacing::log)};
  std::set<std::string> x_labels;
  std::set<std::string> y_labels;
  std::set<std::string> marks;
  for (std::size_t index = 0; index < curves.size(); ++index) {
    const auto& [label, analysis] = curves[index];
    const Points& points = analysis.points;
    std::size_t series = 0;
    for (int seen = 0; series < points.series.size(); ++series) {
      if (points.series[series] == name && seen++ == occurrence) break;
    }
    if (series == points.series.size()) continue;
    if (is_average(points, series)) chart.title = name + " average";
    x_labels.insert(fmt::format("{}training rows of {}",
                                points.counts_distinct_rows ? "distinct " : "",
                                points.grown_class.empty() ? "all classes" : points.grown_class));
    y_labels.insert(metric_in_words(points));
    marks.insert(doubt_mark(analysis.forecast, series));

    const bool alone = curves.size() == 1;
    chart.y.cover_score(analysis.forecast.current[series]);
    const Outlook& band = analysis.forecast.band;
    chart.traces.push_back(means(points, series, alone ? "measured" : label, index));
    chart.traces.push_back(forecast(band, series, alone ? "forecast" : "", {Look::line, index}));
    chart.traces.push_back(
        forecast(band, series, alone ? "90% interval" : "", {Look::band, index}));
    if (alone && draw_fits) add_fits(analysis, series, chart);
    chart.rules.push_back({"rows in hand",
                           {Look::line, plot::black, Dash::dotted},
                           true,
                           static_cast<double>(points.total)});
    if (alone && !std::isnan(later_score(points, series))) {
      chart.rules.push_back(
          {"later traffic", {Look::line, later_colour}, false, points.later[series]});
    }
    for (const Need& need : analysis.forecast.needs) {
      if (need.series != name) continue;
      chart.rules.push_back({"target", {Look::line, plot::black, Dash::dashed}, false, need.score});
    }
  }
  for (const std::string& mark : marks) chart.title += mark;
  chart.x_label = fmt::format("{}", fmt::join(x_labels, " or "));
  chart.y_label = fmt::format("{}", fmt::join(y_labels, " or "));
  return chart;
}

}  // namespace

void draw_curves(const Sources& sources, Panels panels, Figures& figures) {
  std::vector<Measured> curves;
  std::vector<std::pair<std::string, int>> named;
  for (const Source& source : sources) {
    if (!source.results.find<Analysis>()) continue;
    curves.push_back({source.label, source.results.get<Analysis>()});
    const std::vector<std::string>& series = curves.back().analysis.points.series;
    for (const std::size_t place : worst_first(curves.back().analysis)) {
      const auto name = series.begin() + static_cast<std::ptrdiff_t>(place);
      const std::pair panel{*name, static_cast<int>(std::count(series.begin(), name, *name))};
      if (std::ranges::count(named, panel) == 0) named.push_back(panel);
    }
  }
  if (curves.empty()) return;

  std::vector<Chart> charts;
  for (const auto& [name, occurrence] : named) {
    charts.push_back(draw_series(curves, name, occurrence, panels.draw_fits));
    if (!panels.also_apart) continue;
    figures.push_back({.name = "curve-" + loose_name(name).substr(0, 60),
                       .plot = plot::draw_charts("Learning curve of " + name, {charts.back()}, 1)});
  }
  const std::string title = "Learning curves";
  figures.push_back(
      {"curves", title,
       "A mark is the mean of the repeats at one size, and its whisker one standard "
       "deviation either way. The solid line is the forecast, and the band its 90% "
       "interval. Each panel has its own vertical scale. A star marks a forecast "
       "that has too few examples to rely on, and a question mark one whose interval is too wide.",
       plot::draw_charts(title, charts, 3)});
}

}  // namespace leanset
