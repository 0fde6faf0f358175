#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "fit/analysis.hpp"
#include "report/text.hpp"
#include "results/forecast/forecast.hpp"
#include "results/forecast/scores.hpp"

namespace leanset {
namespace {

/// Short enough for eight columns to fit on a line.
std::string column_name(const std::string& model) {
  return model.substr(0, model.rfind("_power"));
}

bool is_doubtful(const std::string& status) {
  return status == fit_status::not_converged || status == fit_status::undetermined;
}

std::string fit_cell(double value, int decimals, const std::string& status) {
  if (std::isnan(value)) return status == fit_status::flat ? status : "-";
  const std::string text =
      std::abs(value) < 100 ? format_fixed(value, decimals) : format_general(value);
  return is_doubtful(status) ? "(" + text + ")" : text;
}

TextTable fit_table(const Fits& fits, const std::string& title, double Fit::* value, int decimals) {
  TextTable table{.header = {title}};
  for (const std::string& series : fits.series) table.rows.push_back({series});
  for (const ModelFits& model : fits.models) {
    table.header.push_back(column_name(model.model));
    for (std::size_t series = 0; series < fits.series.size(); ++series) {
      const Fit& fit = model.fits[series];
      table.rows[series].push_back(fit_cell(fit.*value, decimals, fit.status));
    }
  }
  return table;
}

void summarise_fits(const Points& points, const Fits& fits, Summary& summary) {
  std::vector<std::string> formulas;
  formulas.reserve(fits.models.size());
  for (const ModelFits& model : fits.models) {
    formulas.push_back(fmt::format("{} = {}", model.model, model.formula));
  }
  summary.heading("Fits");
  summary.paragraph(
      fmt::format("Least squares up to {} ({}): {}. Brackets: not converged, or the parameters are "
                  "undetermined. A dash: too few points.",
                  size_in_words(points, fits.fit_to), relative_size(points, fits.fit_to),
                  fmt::join(formulas, "; ")));
  summary.table(fit_table(fits, "RSE", &Fit::rse, 5));
  summary.table(fit_table(fits, "R2", &Fit::r2, 3));
}

void summarise_backtest(const Points& points, const Backtest& backtest, Summary& summary) {
  summary.heading("Backtest");
  summary.paragraph(
      fmt::format("Fitted up to a cutoff; the mean absolute error at all larger sizes, up to {}.",
                  size_in_words(points, points.sizes.back())));
  for (std::size_t cutoff = 0; cutoff < backtest.cutoffs.size(); ++cutoff) {
    TextTable table{.header = {"cutoff " + relative_size(points, backtest.cutoffs[cutoff])}};
    for (const std::string& model : backtest.models) table.header.push_back(column_name(model));
    for (std::size_t series = 0; series < backtest.series.size(); ++series) {
      auto& row = table.rows.emplace_back(1, backtest.series[series]);
      for (std::size_t model = 0; model < backtest.models.size(); ++model) {
        row.push_back(fit_cell(backtest.error(cutoff, model, series), 4,
                               backtest.status(cutoff, model, series)));
      }
    }
    summary.table(table);
  }
}

}  // namespace

void summarise_fit(const Analysis& analysis, bool beside_curve, Summary& summary) {
  const Points& points = analysis.points;
  const bool shown_with_curve =
      beside_curve && points.metric == metric_title({}) && points.prevalence.empty();
  if (!shown_with_curve) {
    summary.heading("Scores to fit");
    summary.paragraph(fmt::format("The mean {}, by training size:", score_in_words(points)));
    summary.table(score_table(points));
  }
  summarise_fits(points, analysis.fits, summary);
  if (!analysis.backtest.cutoffs.empty()) summarise_backtest(points, analysis.backtest, summary);
}

}  // namespace leanset
