#pragma once

#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "leanset/array.hpp"
#include "report/plot/frame.hpp"

// Each kind of plot is plain data, and a function that draws it as SVG. NaN is not drawn.

namespace leanset::plot {

/// The widest that a plot is drawn.
inline constexpr double page_width = 960;

struct Trace {
  std::string label;
  Look look;
  std::vector<double> x;
  std::vector<double> y;
  /// Whiskers on marks, or the edges of a band.
  std::vector<double> low;
  std::vector<double> high;
  /// If not, it is cut off where it leaves the other traces' range.
  bool widens_axes = true;
};

/// A line across the whole panel.
struct Rule {
  std::string label;
  Look look;
  bool vertical = false;
  double value = 0;
};

struct Chart {
  std::string title;
  std::string x_label;
  std::string y_label;
  Axis x;
  Axis y;
  std::vector<Trace> traces;
  std::vector<Rule> rules;
};

/// Its axes, grown to cover its traces and rules. The box is empty.
Frame frame_of(const Chart& chart);

/// Panels in rows, under one legend.
struct Charts {
  std::vector<Chart> panels;
  std::size_t columns = 1;
};

struct BarSeries {
  std::string label;
  /// One for each row.
  std::vector<double> values;
  /// If not empty, the rows for which it is false are grey.
  std::vector<bool> stands_out;
};

struct BarPanel {
  std::string x_label;
  Spacing spacing = Spacing::linear;
  std::function<std::string(double)> format;
  std::vector<BarSeries> series;
  std::optional<double> threshold;
};

/// Panels of horizontal bars side by side, which share the rows' names.
struct Bars {
  std::vector<std::string> rows;
  std::vector<BarPanel> panels;
};

struct ConfusionShares {
  std::vector<std::string> classes;
  Grid<double> shares;  ///< [actual, predicted]
};

/// Each feature against each other, with histograms on the diagonal.
struct Cloud {
  std::vector<std::string> features;
  std::vector<std::string> classes;
  Grid<double> values;      ///< [row, feature]
  std::vector<int> labels;  ///< [row]
};

/// A drawing, with its data, so that the Python package can draw it again with matplotlib.
struct Plot {
  std::string svg;
  std::variant<Charts, Bars, ConfusionShares, Cloud> data;
};

Plot draw_charts(const std::string& title, const std::vector<Chart>& charts,
                 std::size_t most_columns);
Plot draw_bars(const std::string& title, const std::vector<std::string>& rows,
               const std::vector<BarPanel>& panels);
Plot draw_confusion(const std::string& title, const std::vector<std::string>& classes,
                    const Grid<double>& shares);
Plot draw_scatter_matrix(const std::string& title, const Cloud& cloud);

/// The axis on which a scatter matrix shows one feature.
Axis axis_of(const Cloud& cloud, std::size_t feature);

}  // namespace leanset::plot
