#include "report/plot/frame.hpp"

#include <algorithm>
#include <set>

namespace leanset::plot {

void Frame::draw_x_ticks(Svg& svg, bool labelled) const {
  for (const Tick& tick : x.ticks(box.width, true)) {
    const double at = across(tick.value);
    svg.line({{at, box.top}, {at, box.bottom()}}, faint);
    // A label that stood far out of the box would run into its neighbour's.
    const double overhang = text_length(tick.label) / 2 - std::min(at - box.left, box.right() - at);
    if (labelled && overhang < 8) svg.text({at, box.bottom() + 12}, tick.label, {Anchor::middle});
  }
}

void Frame::draw_y_ticks(Svg& svg, bool labelled) const {
  for (const Tick& tick : y.ticks(box.height, false)) {
    const double at = down(tick.value);
    svg.line({{box.left, at}, {box.right(), at}}, faint);
    if (labelled) svg.text({box.left - 5, at}, tick.label, {Anchor::end});
  }
}

double draw_legend(Svg& svg, const std::vector<Key>& keys, double width) {
  constexpr double edge = 10;
  constexpr double sample = 22;
  constexpr double row = line_height + 4;
  Spot next{edge, row / 2 + 4};
  std::set<std::string> shown;
  for (const auto& [label, look] : keys) {
    if (label.empty() || !shown.insert(label).second) continue;
    const double length = std::min(text_length(label), width - 2 * edge - sample - 6);
    if (next.x + sample + 6 + length > width - edge + 1e-6) next = {edge, next.y + row};
    const auto [x, y] = next;
    if (look.kind == Look::line || look.kind == Look::joined_marks) {
      svg.line({{x, y}, {x + sample, y}}, colour(look.index), 1.6, look.dash);
    }
    if (look.kind == Look::marks || look.kind == Look::joined_marks) {
      svg.marks({{x + sample / 2, y}}, look.index, 3.5);
    }
    if (look.kind == Look::band || look.kind == Look::bar) {
      svg.area({{x, y - 5}, {x + sample, y - 5}, {x + sample, y + 5}, {x, y + 5}},
               colour(look.index), look.kind == Look::band ? band_opacity : 1);
    }
    svg.text({x + sample + 6, y}, label, {.room = length});
    next.x += sample + 6 + length + 14;
  }
  return shown.empty() ? 4 : next.y + row / 2 + 4;
}

}  // namespace leanset::plot
