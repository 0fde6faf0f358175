#include <algorithm>
#include <array>
#include <functional>

#include "archive/layout.hpp"
#include "results/forecast/forecast.hpp"

namespace leanset {
namespace {

constexpr std::array<std::string_view, 7> verdict_words = {
    "reached",          "within noise", "reachable", "uncertain",
    "too few examples", "never tested", "levels off"};

void lay_out_model(const ArchiveLayout& group, std::vector<std::string>& series, ModelFits& model) {
  group.attribute("formula", model.formula);
  group.axis(axis::series, series);
  group.axis(axis::parameter, model.parameter_names);
  group.column("sse", axis::series, model.fits, &Fit::sse);
  group.column("rse", axis::series, model.fits, &Fit::rse);
  group.column("r2", axis::series, model.fits, &Fit::r2);
  group.column("status", axis::series, model.fits, &Fit::status);

  Grid<double> parameters({series.size(), model.parameter_names.size()});
  for (std::size_t row = 0; row < series.size(); ++row) {
    std::ranges::copy(model.fits[row].parameters, parameters.slice(row).begin());
  }
  group.array("parameters", {axis::series, axis::parameter}, parameters);
  if (group.storing()) return;
  for (std::size_t row = 0; row < series.size(); ++row) {
    model.fits[row].parameters.assign(parameters.slice(row).begin(), parameters.slice(row).end());
  }
}

void lay_out_outlook(const ArchiveLayout& group, Outlook& outlook) {
  lay_out_sizes(group, outlook.sizes);
  group.axis(axis::series, outlook.series);
  group.array("estimate", {axis::sizes, axis::series}, outlook.estimate);
  group.array("lower", {axis::sizes, axis::series}, outlook.lower);
  group.array("upper", {axis::sizes, axis::series}, outlook.upper);
}

void lay_out_needs(const ArchiveLayout& group, std::vector<Need>& needs) {
  group.derived_attribute("deciding", [&] { return needs[deciding_need(needs)].series; });
  group.column(axis::series, axis::series, needs, &Need::series);
  group.column("score", axis::series, needs, &Need::score);
  group.column("verdict", axis::series, needs, &Need::verdict, verdict_words);
  group.column("rows", axis::series, needs, &Need::rows);
  group.column("rows_lower", axis::series, needs, &Need::rows_lower);
  group.column("rows_upper", axis::series, needs, &Need::rows_upper);
  group.column("lost_at", axis::series, needs, &Need::lost_at);
  group.column("counted", axis::series, needs, &Need::counted);
  group.column("have", axis::series, needs, &Need::have);
  group.column("need", axis::series, needs, &Need::need);
  group.column("to_collect", axis::series, needs, &Need::to_collect);
  group.column("held_out", axis::series, needs, &Need::held_out);
  group.column("level", axis::series, needs, &Need::level);
  group.column("confused_with", axis::series, needs, &Need::confused_with);
  if (group.has("test_rows_needed", true)) {
    group.column("test_rows_needed", axis::series, needs, &Need::test_rows_needed);
  } else {
    for (Need& need : needs) need.test_rows_needed = undefined;
  }
}

void lay_out_standings(const ArchiveLayout& group, std::vector<Standing>& standings) {
  group.column("current_lower", axis::series, standings, &Standing::lower);
  group.column("current_upper", axis::series, standings, &Standing::upper);
  group.column("test_rows", axis::series, standings, &Standing::test_rows);
  group.column("test_rows_needed", axis::series, standings, &Standing::test_rows_needed);
  group.column("falls_from", axis::series, standings, &Standing::falls_from);
  group.column("worse_later", axis::series, standings, &Standing::is_worse_later);
  group.column("unseen_loss", axis::series, standings, &Standing::unseen_loss);
}

/// What only some points have.
void lay_out_optional(const ArchiveLayout& group, Points& points) {
  if (group.has("fpr", !points.fpr.empty())) group.attribute("fpr", points.fpr);
  if (group.has("counts_distinct_rows", true)) {
    group.attribute("counts_distinct_rows", points.counts_distinct_rows);
  }
  if (group.has("standard_error", !points.standard_error.values.empty())) {
    group.array("standard_error", {axis::sizes, axis::series}, points.standard_error);
  }
  if (group.has("time_column", !points.time_column.empty())) {
    group.attribute("time_column", points.time_column);
  }
  if (group.has("later", !points.later.empty())) group.array("later", {axis::series}, points.later);
  if (group.has("unseen_share", !points.unseen_share.empty())) {
    group.array("unseen_share", {axis::series}, points.unseen_share);
  }
  if (group.has("pool_rows", points.pool_rows > 0)) group.attribute("pool_rows", points.pool_rows);
  if (group.has("sampled_test", !points.sampled_test.empty())) {
    group.array("sampled_test", {axis::series}, points.sampled_test);
  }
  if (group.has("alarm_margin_below", !points.alarm_margin_below.values.empty())) {
    group.array("alarm_margin_below", {axis::sizes, axis::series}, points.alarm_margin_below);
    group.array("alarm_margin_above", {axis::sizes, axis::series}, points.alarm_margin_above);
  }
  if (group.has("later_upper", !points.later_upper.empty())) {
    group.array("later_upper", {axis::series}, points.later_upper);
  }
}

void lay_out(const ArchiveLayout& group, Points& points) {
  group.attribute("classifier", points.classifier);
  group.attribute("metric", points.metric);
  group.attribute("prevalence", points.prevalence);
  group.attribute("grown_class", points.grown_class);
  group.attribute("total", points.total);
  group.attribute("knows_total", points.knows_total);
  lay_out_sizes(group, points.sizes);
  group.axis(axis::series, points.series);
  const ArchiveLayout::Axes axes = {axis::sizes, axis::series};
  group.array("repeats", axes, points.repeats);
  group.array("mean", axes, points.mean);
  group.array("deviation", axes, points.deviation);
  group.array("train_count", axes, points.train_count);
  group.array("test_count", axes, points.test_count);
  group.array("available", {axis::series}, points.available);
  group.array("held_out", {axis::series}, points.held_out);
  group.array("confused_with", {axis::series}, points.confused_with);
  lay_out_optional(group, points);
  group.require(points.total > 0, "total");
  group.require(!points.series.empty(), axis::series);
}

void lay_out(const ArchiveLayout& group, Fits& fits) {
  group.attribute("fit_to", fits.fit_to);
  group.groups(fits.models, &ModelFits::model, [&](const ArchiveLayout& inner, ModelFits& model) {
    lay_out_model(inner, fits.series, model);
    inner.require(model.fits.size() == fits.models.front().fits.size());
  });
}

void lay_out(const ArchiveLayout& group, Backtest& backtest) {
  group.axis(axis::cutoffs, backtest.cutoffs);
  group.axis(axis::models, backtest.models);
  group.axis(axis::series, backtest.series);
  group.array("error", {axis::cutoffs, axis::models, axis::series}, backtest.error);
  group.array("status", {axis::cutoffs, axis::models, axis::series}, backtest.status);
  group.array("coverage", {axis::cutoffs, axis::series}, backtest.coverage);
}

void lay_out(const ArchiveLayout& group, Forecast& forecast) {
  lay_out_outlook(group, forecast.asked);
  group.array("current", {axis::series}, forecast.current);
  group.array("too_few_examples", {axis::series}, forecast.too_few_examples);
  if (group.has("current_lower", !forecast.standings.empty())) {
    lay_out_standings(group, forecast.standings);
  }
  const ArchiveLayout band = group.group("band");
  lay_out_outlook(band, forecast.band);
  band.require(forecast.band.series == forecast.asked.series);
  const ArchiveLayout targets = group.group("targets");
  if (targets.exists(!forecast.needs.empty())) lay_out_needs(targets, forecast.needs);
}

}  // namespace

void lay_out_sizes(const ArchiveLayout& group, std::vector<std::int64_t>& sizes) {
  group.axis(axis::sizes, sizes);
  const bool rise = std::ranges::adjacent_find(sizes, std::greater_equal()) == sizes.end();
  group.require(!sizes.empty() && sizes.front() > 0 && rise, axis::sizes);
}

void lay_out_analysis(const ArchiveLayout& root, Results& results) {
  Analysis* analysis = part_in<Analysis>(root.group("points"), results);
  if (!analysis) return;
  auto& [points, fits, backtest, forecast] = *analysis;
  lay_out(root.group("points"), points);

  const auto of_the_points = [&](const ArchiveLayout& group, auto& member, const auto& series) {
    lay_out(group, member);
    group.require(series == analysis->points.series);
  };
  of_the_points(root.group("fit"), fits, fits.series);
  of_the_points(root.group("forecast"), forecast, forecast.asked.series);
  if (const auto group = root.group("backtest"); group.exists(!backtest.cutoffs.empty())) {
    of_the_points(group, backtest, backtest.series);
  }
}

}  // namespace leanset
