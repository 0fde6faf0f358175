#include <algorithm>
#include <cmath>

#include "report/plot/plots.hpp"

namespace leanset::plot {
namespace {

bool can_show(const Frame& frame, double x, double y) {
  return frame.x.can_show(x) && frame.y.can_show(y);
}

/// The stretches of the trace that lie inside the box.
void draw_line(Svg& svg, const Frame& frame, const Trace& trace) {
  std::vector<Spot> stretch;
  const auto finish = [&] {
    svg.line(stretch, colour(trace.look.index), 1.6, trace.look.dash);
    stretch.clear();
  };
  const auto inside = [&](Spot spot) {
    return Spot{spot.x, std::clamp(spot.y, frame.box.top, frame.box.bottom())};
  };
  const auto crossing = [&](Spot from, Spot outside) {
    const double edge = inside(outside).y;
    return Spot{from.x + (outside.x - from.x) * (edge - from.y) / (outside.y - from.y), edge};
  };
  std::optional<Spot> previous;
  for (std::size_t at = 0; at < trace.x.size(); ++at) {
    if (!can_show(frame, trace.x[at], trace.y[at])) continue;
    const Spot spot = frame.spot(trace.x[at], trace.y[at]);
    if (inside(spot).y == spot.y) {
      if (previous && stretch.empty()) stretch.push_back(crossing(spot, *previous));
      stretch.push_back(spot);
    } else if (!stretch.empty()) {
      stretch.push_back(crossing(stretch.back(), spot));
      finish();
    }
    previous = spot;
  }
  finish();
}

void draw_band(Svg& svg, const Frame& frame, const Trace& trace) {
  std::vector<Spot> lower;
  std::vector<Spot> upper;
  for (std::size_t at = 0; at < trace.x.size(); ++at) {
    if (!can_show(frame, trace.x[at], trace.low[at] + trace.high[at])) continue;
    lower.push_back(frame.spot(trace.x[at], trace.low[at]));
    upper.push_back(frame.spot(trace.x[at], trace.high[at]));
  }
  lower.insert(lower.end(), upper.rbegin(), upper.rend());
  svg.area(lower, colour(trace.look.index), band_opacity);
}

void draw_marks(Svg& svg, const Frame& frame, const Trace& trace) {
  std::vector<Spot> spots;
  for (std::size_t at = 0; at < trace.x.size(); ++at) {
    if (!can_show(frame, trace.x[at], trace.y[at])) continue;
    spots.push_back(frame.spot(trace.x[at], trace.y[at]));
    if (trace.low.empty() || !frame.y.can_show(trace.low[at] + trace.high[at])) continue;
    svg.line({frame.spot(trace.x[at], trace.low[at]), frame.spot(trace.x[at], trace.high[at])},
             colour(trace.look.index), 0.6);
  }
  svg.marks(spots, trace.look.index, spots.size() > 20 ? 2 : 3.5);
}

void draw_rule(Svg& svg, const Frame& frame, const Rule& rule) {
  if (!(rule.vertical ? frame.x : frame.y).can_show(rule.value)) return;
  const Box& box = frame.box;
  const double at = rule.vertical ? frame.across(rule.value) : frame.down(rule.value);
  svg.line(rule.vertical ? std::vector<Spot>{{at, box.top}, {at, box.bottom()}}
                         : std::vector<Spot>{{box.left, at}, {box.right(), at}},
           colour(rule.look.index), 1, rule.look.dash);
}

void draw_chart(Svg& svg, const Box& cell, const Chart& chart) {
  Frame frame = frame_of(chart);
  const double height = cell.height - 72;
  double left = 62;
  for (const Tick& tick : frame.y.ticks(height, false)) {
    left = std::max(left, text_length(tick.label) + 32);
  }
  frame.box = {cell.left + left, cell.top + 26, cell.width - left - 12, height};
  const Box& box = frame.box;
  frame.draw_x_ticks(svg);
  frame.draw_y_ticks(svg);
  svg.rectangle(box, "none", grey);
  const double middle = box.left + box.width / 2;
  svg.text({middle, cell.top + 12}, chart.title, {Anchor::middle, box.width, true});
  svg.text({middle, box.bottom() + 30}, chart.x_label, {Anchor::middle, box.width});
  svg.text({cell.left + 11, box.top + height / 2}, chart.y_label,
           {.anchor = Anchor::middle, .room = height + 40, .upright = true});

  for (const Rule& rule : chart.rules) draw_rule(svg, frame, rule);
  for (const Trace& trace : chart.traces) {
    const Look::Kind kind = trace.look.kind;
    if (kind == Look::band) draw_band(svg, frame, trace);
    if (kind == Look::line || kind == Look::joined_marks) draw_line(svg, frame, trace);
    if (kind == Look::marks || kind == Look::joined_marks) draw_marks(svg, frame, trace);
  }
}

}  // namespace

Frame frame_of(const Chart& chart) {
  Frame frame{{}, chart.x, chart.y};
  for (const Trace& trace : chart.traces) {
    if (!trace.widens_axes) continue;
    frame.x.cover(trace.x);
    for (const auto* values : {&trace.y, &trace.low, &trace.high}) frame.y.cover(*values);
  }
  for (const Rule& rule : chart.rules) (rule.vertical ? frame.x : frame.y).cover(rule.value);
  return frame;
}

Plot draw_charts(const std::string& title, const std::vector<Chart>& charts,
                 std::size_t most_columns) {
  const std::size_t columns = std::min(charts.size(), most_columns);
  const double cell_width = page_width / static_cast<double>(std::max<std::size_t>(columns, 2));
  const double cell_height = columns == 3 ? 240 : 310;
  const double width = cell_width * static_cast<double>(columns);

  std::vector<Key> keys;
  for (const Chart& chart : charts) {
    for (const Trace& trace : chart.traces) keys.push_back({trace.label, trace.look});
    for (const Rule& rule : chart.rules) keys.push_back({rule.label, rule.look});
  }
  Svg svg;
  Box cell{0, draw_legend(svg, keys, width), cell_width, cell_height};
  for (std::size_t at = 0; at < charts.size(); ++at) {
    if (at > 0 && at % columns == 0) cell.top += cell_height;
    cell.left = cell_width * static_cast<double>(at % columns);
    draw_chart(svg, cell, charts[at]);
  }
  return {svg.finish(title, width, cell.bottom()), Charts{charts, columns}};
}

}  // namespace leanset::plot
