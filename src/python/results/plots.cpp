// The data of the plots, as dictionaries that leanset/_plots.py draws.

#include <array>

#include "python/results/parts.hpp"
#include "python/results/values.hpp"
#include "report/plot/matrices.hpp"
#include "report/text.hpp"
#include "results/figures.hpp"

namespace leanset::python {

using namespace py::literals;

namespace {

/// matplotlib would read the text between two dollar signs as mathematics.
py::object plot_text(const std::string& text) {
  constexpr std::size_t longest = 60;
  return to_str(shorten(text, longest)).attr("replace")("$", "\\$");
}

py::list list_of(const auto& items, const auto& convert) {
  py::list list;
  for (const auto& item : items) list.append(convert(item));
  return list;
}

/// matplotlib's own asinh scale crowds its ticks around 0.
const char* scale_name(plot::Spacing spacing) {
  return std::array{"linear", "log", "symlog"}.at(static_cast<std::size_t>(spacing));
}

py::dict axis_data(const plot::Axis& axis, const std::string& label) {
  return py::dict("label"_a = plot_text(label), "scale"_a = scale_name(axis.spacing()),
                  "limits"_a = py::make_tuple(axis.value_at(0), axis.value_at(1)));
}

py::dict look_data(const std::string& label, const plot::Look& look) {
  constexpr std::array kinds{"marks", "joined_marks", "line", "band", "bar"};
  constexpr std::array dashes{"solid", "dashed", "dotted"};
  return py::dict("label"_a = plot_text(label), "kind"_a = kinds.at(look.kind),
                  "index"_a = look.index,
                  "dash"_a = dashes.at(static_cast<std::size_t>(look.dash)));
}

py::dict trace_data(const plot::Trace& trace) {
  py::dict data = look_data(trace.label, trace.look);
  data["x"] = to_array(trace.x);
  data["y"] = to_array(trace.y);
  data["low"] = to_array(trace.low);
  data["high"] = to_array(trace.high);
  return data;
}

py::dict rule_data(const plot::Rule& rule) {
  py::dict data = look_data(rule.label, rule.look);
  data["is_black"] = rule.look.index == plot::black;
  data["vertical"] = rule.vertical;
  data["value"] = rule.value;
  return data;
}

py::dict chart_data(const plot::Chart& chart) {
  const plot::Frame frame = plot::frame_of(chart);
  return py::dict("title"_a = plot_text(chart.title), "x"_a = axis_data(frame.x, chart.x_label),
                  "y"_a = axis_data(frame.y, chart.y_label),
                  "traces"_a = list_of(chart.traces, trace_data),
                  "rules"_a = list_of(chart.rules, rule_data));
}

py::dict plot_data(const plot::Charts& charts) {
  return py::dict("kind"_a = "charts", "columns"_a = charts.columns,
                  "panels"_a = list_of(charts.panels, chart_data));
}

py::dict bar_panel_data(const plot::BarPanel& panel) {
  const auto series_data = [&](const plot::BarSeries& series) {
    return py::dict("label"_a = plot_text(series.label), "values"_a = to_array(series.values),
                    "texts"_a = list_of(series.values, panel.format),
                    "stands_out"_a = list_of(series.stands_out, [](bool flag) { return flag; }));
  };
  return py::dict("label"_a = plot_text(panel.x_label), "scale"_a = scale_name(panel.spacing),
                  "threshold"_a = panel.threshold.value_or(NAN),
                  "series"_a = list_of(panel.series, series_data));
}

py::dict plot_data(const plot::Bars& bars) {
  return py::dict("kind"_a = "bars", "rows"_a = list_of(bars.rows, plot_text),
                  "panels"_a = list_of(bars.panels, bar_panel_data));
}

py::dict plot_data(const plot::ConfusionShares& matrix) {
  const auto text = [](double share) { return share > 0 ? plot::percent_text(share, true) : ""; };
  return py::dict("kind"_a = "confusion", "classes"_a = list_of(matrix.classes, plot_text),
                  "shares"_a = to_array(matrix.shares),
                  "texts"_a = list_of(matrix.shares.values, text));
}

py::dict plot_data(const plot::Cloud& cloud) {
  py::list axes;
  for (std::size_t at = 0; at < cloud.features.size(); ++at) {
    axes.append(axis_data(plot::axis_of(cloud, at), cloud.features[at]));
  }
  return py::dict("kind"_a = "cloud", "features"_a = axes,
                  "classes"_a = list_of(cloud.classes, plot_text),
                  "values"_a = to_array(cloud.values), "labels"_a = to_array(cloud.labels));
}

}  // namespace

py::dict figures_of(const py::list& labels, const py::list& handles, bool draw_fits) {
  std::vector<Results> runs;
  for (const py::handle handle : handles) runs.push_back(handle.cast<const Results&>());
  Sources sources = label_sources(runs);
  for (std::size_t at = 0; at < labels.size(); ++at) sources.at(at).label = py::str(labels[at]);

  py::dict figures;
  for (const Figure& figure : draw_figures(sources, {{draw_fits}, true})) {
    py::dict data = std::visit([](const auto& held) { return plot_data(held); }, figure.plot.data);
    data["title"] = plot_text(figure.title);
    figures[to_str(figure.name)] = data;
  }
  return figures;
}

}  // namespace leanset::python
