#include <algorithm>

#include "report/plot/plots.hpp"

namespace leanset::plot {
namespace {

constexpr double bar_pitch = 15;
constexpr double row_gap = 5;
constexpr double panel_gap = 18;
constexpr double longest_name = 280;

void draw_panel(Svg& svg, const Box& box, const BarPanel& panel, double row_height) {
  Frame frame{box, Axis(panel.spacing), Axis()};
  double value_room = 0;
  frame.x.cover(0);
  if (panel.threshold) frame.x.cover(*panel.threshold);
  for (const BarSeries& series : panel.series) {
    frame.x.cover(series.values);
    for (const double value : series.values) {
      value_room = std::max(value_room, text_length(panel.format(value)) + 6);
    }
  }
  frame.box.width -= value_room;
  frame.draw_x_ticks(svg);
  svg.text({box.left + frame.box.width / 2, box.bottom() + 30}, panel.x_label,
           {Anchor::middle, frame.box.width + panel_gap - 4});

  const double base = panel.spacing == Spacing::log ? box.left : frame.across(0);
  for (std::size_t index = 0; index < panel.series.size(); ++index) {
    const BarSeries& series = panel.series[index];
    double middle = box.top + row_gap / 2 + bar_pitch * (static_cast<double>(index) + 0.5);
    for (std::size_t row = 0; row < series.values.size(); ++row, middle += row_height) {
      const double value = series.values[row];
      const double end = frame.x.can_show(value) ? frame.across(value) : base;
      const bool stands_out = series.stands_out.empty() || series.stands_out[row];
      svg.rectangle({std::min(base, end), middle - 6, std::abs(end - base), 12},
                    stands_out ? colour(index) : "#c4c4c4");
      // In a column of their own, values clear the threshold's line.
      const double right = box.right();
      svg.text({panel.threshold ? right : std::max(base, end) + 4, middle}, panel.format(value),
               {panel.threshold ? Anchor::end : Anchor::start});
    }
  }
  svg.line({{base, box.top}, {base, box.bottom()}}, grey);
  if (panel.threshold && frame.x.can_show(*panel.threshold)) {
    const double at = frame.across(*panel.threshold);
    svg.line({{at, box.top}, {at, box.bottom()}}, colour(1), 1.4, Dash::dashed);
  }
}

}  // namespace

Plot draw_bars(const std::string& title, const std::vector<std::string>& rows,
               const std::vector<BarPanel>& panels) {
  double names = 0;
  for (const std::string& name : rows) names = std::max(names, text_length(name));
  names = std::min(names, longest_name);
  std::vector<Key> keys;
  std::size_t bars = 1;
  for (const BarPanel& panel : panels) {
    bars = std::max(bars, panel.series.size());
    for (std::size_t index = 0; index < panel.series.size(); ++index) {
      keys.push_back({panel.series[index].label, {Look::bar, index}});
    }
  }
  const double width = panels.size() == 1 ? names + 520 : page_width;
  const double row_height = bar_pitch * static_cast<double>(bars) + row_gap;

  Svg svg;
  Box box{names + 8 + panel_gap / 2, draw_legend(svg, keys, width), 0,
          row_height * static_cast<double>(rows.size())};
  box.width = (width - box.left) / static_cast<double>(panels.size()) - panel_gap;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    svg.text({names + 8, box.top + row_height * (static_cast<double>(row) + 0.5)}, rows[row],
             {Anchor::end, names});
  }
  for (const BarPanel& panel : panels) {
    draw_panel(svg, box, panel, row_height);
    box.left += box.width + panel_gap;
  }
  return {svg.finish(title, width, box.bottom() + 44), Bars{rows, panels}};
}

}  // namespace leanset::plot
