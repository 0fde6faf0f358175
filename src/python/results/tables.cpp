// The tables that do not follow from an archive's arrays alone.

#include <fmt/format.h>

#include <cmath>

#include "leanset/unlabelled.hpp"
#include "python/results/parts.hpp"
#include "python/results/values.hpp"
#include "results/forecast/findings.hpp"
#include "results/forecast/scores.hpp"

namespace leanset::python {

py::dict forecast_table(const Results& results) {
  const Analysis& analysis = results.get<Analysis>();
  const Points& points = analysis.points;
  const Forecast& forecast = analysis.forecast;
  const Lines lines = find_lines(analysis);

  py::dict table;
  const auto add = [&](const std::string& name,
                       const std::function<py::object(const Line&)>& cell) {
    py::list column;
    for (const Line& line : lines) column.append(cell(line));
    table[to_str(name)] = column;
  };
  const auto add_scores = [&](const std::string& name,
                              const std::function<double(std::size_t)>& of) {
    add(name, [&](const Line& line) { return py::float_(of(line.series)); });
  };
  add("class", [&](const Line& line) { return to_str(points.series[line.series]); });
  add("is_average", [&](const Line& line) { return py::bool_(is_average(points, line.series)); });
  add_scores("rows", [&](std::size_t series) { return points.available[series]; });
  add_scores("score", [&](std::size_t series) { return forecast.current[series]; });
  add_scores("lower", [&](std::size_t series) { return standing_of(forecast, series).lower; });
  add_scores("upper", [&](std::size_t series) { return standing_of(forecast, series).upper; });
  if (!points.later.empty()) {
    add_scores("later", [&](std::size_t series) { return points.later[series]; });
  }
  const Outlook& asked = forecast.asked;
  for (std::size_t at = 0; at < asked.sizes.size(); ++at) {
    const std::int64_t size = asked.sizes[at];
    const std::string suffix = size % points.total == 0 ? fmt::format("_{}x", size / points.total)
                                                        : fmt::format("_{}", size);
    add_scores("score" + suffix, [&](std::size_t series) { return asked.estimate(at, series); });
    add_scores("lower" + suffix, [&](std::size_t series) { return asked.lower(at, series); });
    add_scores("upper" + suffix, [&](std::size_t series) { return asked.upper(at, series); });
  }
  if (!forecast.needs.empty()) {
    for (const auto& [name, member] :
         {std::pair{"target", &Need::score}, {"to_collect", &Need::to_collect}}) {
      add(name,
          [of = member](const Line& line) { return py::float_(line.need ? line.need->*of : NAN); });
    }
  }
  add("verdict", [&](const Line& line) { return to_str(finding_text(analysis, line)); });
  return table;
}

py::dict predictions_table(const Results& results) {
  py::dict table;
  const auto* rows = results.find<RowPredictions>();
  if (!rows) return table;
  const Alerts& alerts = results.get<Alerts>();
  table["predicted"] = to_array(alerts.classes).attr("take")(to_array(rows->classes));
  if (alerts.has_normal_class) {
    table["attack_score"] = to_array(rows->attack_scores);
    table["alert"] = to_array(rows->alerts).attr("astype")("bool");
  }
  return table;
}

}  // namespace leanset::python
