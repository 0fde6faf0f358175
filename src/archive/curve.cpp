#include "leanset/archive/curve.hpp"

#include <algorithm>
#include <array>
#include <functional>

#include "leanset/classify/metrics.hpp"

namespace leanset {
namespace {

constexpr std::array<std::string_view, 7> verdict_words = {
    "reached",          "within noise", "reachable", "uncertain",
    "too few examples", "never tested", "levels off"};

bool are_sizes(const std::vector<std::int64_t>& sizes) {
  return !sizes.empty() && sizes.front() > 0 &&
         std::ranges::adjacent_find(sizes, std::greater_equal()) == sizes.end();
}

void store_scores(const ArchiveLayout& group, const std::string& prefix,
                  const Grid<Weight>& confusion) {
  TrialScores scores = score_trials(confusion);
  const ArchiveLayout::Axes axes = {"sizes", "repeat", "series"};
  group.array(prefix + "f_measure", axes, scores.f_measure);
  group.array(prefix + "precision", axes, scores.precision);
  group.array(prefix + "recall", axes, scores.recall);
}

void lay_out_model(const ArchiveLayout& group, std::vector<std::string>& series, ModelFits& part) {
  const CurveModel* model = find_model(part.model);
  group.require(model != nullptr, "parameters");
  const std::size_t count = model->parameter_names().size();
  group.derived_attribute("formula", [&] { return model->formula; });
  group.axis("series", series);
  group.derived_axis("parameter", [&] { return model->parameter_names(); });
  group.column("sse", "series", part.fits, &Fit::sse);
  group.column("rse", "series", part.fits, &Fit::rse);
  group.column("r2", "series", part.fits, &Fit::r2);
  group.column("status", "series", part.fits, &Fit::status);

  Grid<double> parameters({series.size(), count});
  for (std::size_t row = 0; row < series.size(); ++row) {
    std::ranges::copy(part.fits[row].parameters, parameters.slice(row).begin());
  }
  group.array("parameters", {"series", "parameter"}, parameters);
  group.require(parameters.shape[1] == count, "parameters");
  for (std::size_t row = 0; row < series.size(); ++row) {
    part.fits[row].parameters.assign(parameters.slice(row).begin(), parameters.slice(row).end());
  }
}

void lay_out_fits(const ArchiveLayout& group, Fits& fits) {
  group.attribute("fit_to", fits.fit_to);
  group.groups(fits.models, &ModelFits::model, [&](const ArchiveLayout& model, ModelFits& part) {
    lay_out_model(model, fits.series, part);
    model.require(part.fits.size() == fits.models.front().fits.size(), "series");
  });
  std::ranges::sort(fits.models, {}, [](const ModelFits& part) { return find_model(part.model); });
}

void lay_out_backtest(const ArchiveLayout& group, Backtest& backtest) {
  group.axis("cutoffs", backtest.cutoffs);
  group.axis("models", backtest.models);
  group.axis("series", backtest.series);
  group.array("error", {"cutoffs", "models", "series"}, backtest.error);
  group.array("status", {"cutoffs", "models", "series"}, backtest.status);
  group.array("coverage", {"cutoffs", "series"}, backtest.coverage);
}

void lay_out_outlook(const ArchiveLayout& group, Outlook& outlook) {
  group.axis("sizes", outlook.sizes);
  group.axis("series", outlook.series);
  group.array("estimate", {"sizes", "series"}, outlook.estimate);
  group.array("lower", {"sizes", "series"}, outlook.lower);
  group.array("upper", {"sizes", "series"}, outlook.upper);
  group.require(are_sizes(outlook.sizes), "sizes");
}

void lay_out_needs(const ArchiveLayout& group, std::vector<Need>& needs) {
  group.derived_attribute("deciding", [&] { return needs[deciding_need(needs)].series; });
  group.column("series", "series", needs, &Need::series);
  group.column("score", "series", needs, &Need::score);
  group.column("verdict", "series", needs, &Need::verdict, verdict_words);
  group.column("rows", "series", needs, &Need::rows);
  group.column("rows_lower", "series", needs, &Need::rows_lower);
  group.column("rows_upper", "series", needs, &Need::rows_upper);
  group.column("lost_at", "series", needs, &Need::lost_at);
  group.column("counted", "series", needs, &Need::counted);
  group.column("have", "series", needs, &Need::have);
  group.column("need", "series", needs, &Need::need);
  group.column("to_collect", "series", needs, &Need::to_collect);
  group.column("held_out", "series", needs, &Need::held_out);
  group.column("level", "series", needs, &Need::level);
  group.column("confused_with", "series", needs, &Need::confused_with);
}

void lay_out_forecast(const ArchiveLayout& group, Forecast& forecast) {
  lay_out_outlook(group, forecast.asked);
  group.array("current", {"series"}, forecast.current);
  group.array("too_few_examples", {"series"}, forecast.too_few_examples);
  lay_out_outlook(group.group("band"), forecast.band);
  group.require(forecast.band.series == forecast.asked.series, "band");
  if (group.has("targets", !forecast.needs.empty())) {
    lay_out_needs(group.group("targets"), forecast.needs);
  }
}

}  // namespace

void lay_out(const ArchiveLayout& root, Curve& curve) {
  const ArchiveLayout group = root.group("curve");
  group.attribute("classifier", curve.classifier);
  group.attribute("grown_class", curve.grown_class);
  group.attribute("fixed_test_rows", curve.fixed_test_rows);
  group.attribute("trials_key", curve.trials_key);
  group.axis("sizes", curve.sizes);
  group.axis("classes", curve.classes);
  group.derived_axis("actual", [&] { return curve.classes; });
  group.derived_axis("predicted", [&] { return curve.classes; });
  group.derived_axis("series", [&] { return series_names(curve.classes); });
  group.array("available", {"classes"}, curve.available);
  group.array("training_counts", {"sizes", "repeat", "classes"}, curve.training_counts);
  const ArchiveLayout::Axes axes = {"sizes", "repeat", "actual", "predicted"};
  group.array("confusion", axes, curve.confusion);
  group.array("novel_confusion", axes, curve.novel_confusion);
  if (root.storing()) {
    store_scores(group, "", curve.confusion);
    store_scores(group, "novel_", curve.novel_confusion);
  }

  const std::size_t classes = curve.classes.size();
  group.require(are_sizes(curve.sizes), "sizes");
  group.require(
      classes > 0 && curve.confusion.shape[2] == classes && curve.confusion.shape[3] == classes,
      "confusion");
}

void lay_out(const ArchiveLayout& root, Points& points) {
  const ArchiveLayout group = root.group("points");
  group.attribute("classifier", points.classifier);
  group.attribute("metric", points.metric);
  group.attribute("prevalence", points.prevalence);
  group.attribute("grown_class", points.grown_class);
  group.attribute("total", points.total);
  group.attribute("knows_total", points.knows_total);
  group.axis("sizes", points.sizes);
  group.axis("series", points.series);
  const ArchiveLayout::Axes axes = {"sizes", "series"};
  group.array("repeats", axes, points.repeats);
  group.array("mean", axes, points.mean);
  group.array("deviation", axes, points.deviation);
  group.array("train_count", axes, points.train_count);
  group.array("test_count", axes, points.test_count);
  group.array("available", {"series"}, points.available);
  group.array("held_out", {"series"}, points.held_out);
  group.array("confused_with", {"series"}, points.confused_with);
  group.require(are_sizes(points.sizes) && points.total > 0, "sizes");
  group.require(!points.series.empty(), "series");
}

void lay_out(const ArchiveLayout& root, Analysis& analysis) {
  lay_out_fits(root.group("fit"), analysis.fits);
  lay_out_forecast(root.group("forecast"), analysis.forecast);
  root.require(analysis.forecast.asked.series == analysis.fits.series, "forecast");
  if (root.has("backtest", !analysis.backtest.cutoffs.empty())) {
    lay_out_backtest(root.group("backtest"), analysis.backtest);
    root.require(analysis.backtest.series == analysis.fits.series, "backtest");
  }
}

void store_analysis(Group& root, const Points& points, const FitOptions& options) {
  store(root, points);
  store(root, analyse(points, options));
}

}  // namespace leanset
