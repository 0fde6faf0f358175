#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "report/plot/axis.hpp"
#include "report/plot/svg.hpp"

namespace leanset::plot {

/// A box with values along both sides.
struct Frame {
  Box box;
  Axis x;
  Axis y;

  double across(double value) const { return box.left + x.share(value) * box.width; }
  double down(double value) const { return box.bottom() - y.share(value) * box.height; }
  Spot spot(double x_value, double y_value) const { return {across(x_value), down(y_value)}; }

  /// Grid lines, and if `labelled` their values, below the box or to its left.
  void draw_x_ticks(Svg& svg, bool labelled = true) const;
  void draw_y_ticks(Svg& svg, bool labelled = true) const;
};

/// How something is drawn, and so how a legend shows it.
struct Look {
  enum Kind { marks, joined_marks, line, band, bar };

  Kind kind = marks;
  /// Of the colour and the mark.
  std::size_t index = 0;
  Dash dash = Dash::solid;
};

inline constexpr double band_opacity = 0.18;

struct Key {
  std::string label;
  Look look;
};

/// Draws each label once, in rows from the top. Returns the height taken.
double draw_legend(Svg& svg, const std::vector<Key>& keys, double width);

}  // namespace leanset::plot
