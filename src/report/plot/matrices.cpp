#include "report/plot/matrices.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/random.hpp"
#include "report/plot/plots.hpp"

namespace leanset::plot {
namespace {

/// From white to dark blue: lightness alone carries the value. The root shows small shares.
std::string shade(double share) {
  const auto mix = [depth = std::sqrt(share)](double dark) {
    return std::lround(255 + (dark - 255) * depth);
  };
  return fmt::format("#{:02x}{:02x}{:02x}", mix(8), mix(69), mix(148));
}

void draw_histograms(Svg& svg, const Frame& frame, const Cloud& cloud, std::size_t feature) {
  constexpr std::size_t bins = 20;
  const Box& box = frame.box;
  Grid<double> counts({cloud.classes.size(), bins});
  std::vector<double> totals(cloud.classes.size());
  for (const int label : cloud.labels) ++totals[label];
  for (std::size_t row = 0; row < cloud.labels.size(); ++row) {
    if (!frame.x.can_show(cloud.values(row, feature))) continue;
    const auto bin = static_cast<std::size_t>(frame.x.share(cloud.values(row, feature)) * bins);
    counts(cloud.labels[row], std::min(bin, bins - 1)) += 1 / totals[cloud.labels[row]];
  }
  const double tallest = std::max(1e-9, std::ranges::max(counts.values));
  for (std::size_t label = 0; label < cloud.classes.size(); ++label) {
    std::vector<Spot> steps = {{box.left, box.bottom()}};
    for (std::size_t bin = 0; bin < bins; ++bin) {
      const double top = box.bottom() - 0.92 * box.height * counts(label, bin) / tallest;
      for (const std::size_t side : {bin, bin + 1}) {
        steps.push_back({box.left + box.width * static_cast<double>(side) / bins, top});
      }
    }
    steps.push_back({box.right(), box.bottom()});
    svg.area(steps, colour(label), 0.25);
    svg.line(steps, colour(label), 1.2, label == 0 ? Dash::solid : Dash::dotted);
  }
}

void draw_cloud(Svg& svg, const Frame& frame, const Cloud& cloud, std::size_t x, std::size_t y) {
  std::vector<std::vector<Spot>> spots(cloud.classes.size());
  for (std::size_t row = 0; row < cloud.labels.size(); ++row) {
    if (!frame.x.can_show(cloud.values(row, x)) || !frame.y.can_show(cloud.values(row, y))) {
      continue;
    }
    // Traffic repeats itself, and equal rows would hide one another.
    Random jitter(1, row);
    const Spot spot = frame.spot(cloud.values(row, x), cloud.values(row, y));
    spots[cloud.labels[row]].push_back(
        {spot.x + 7 * (jitter.uniform() - 0.5), spot.y + 7 * (jitter.uniform() - 0.5)});
  }
  for (std::size_t label = 0; label < spots.size(); ++label) {
    svg.marks(spots[label], label, 2, 0.55);
  }
}

}  // namespace

std::string percent_text(double share, bool with_decimal) {
  const double least = with_decimal ? 0.1 : 1;
  if (100 * share < least / 2) return fmt::format("<{}", least);
  const double percent = share < 1 ? std::min(100 * share, 100 - least) : 100;
  return fmt::format("{:.{}f}", percent, with_decimal && share < 1 ? 1 : 0);
}

Plot draw_confusion(const std::string& title, const std::vector<std::string>& classes,
                    const Grid<double>& shares) {
  double names = 0;
  for (const std::string& name : classes) names = std::max(names, text_length(name));
  names = std::min(names, 210.0);
  const auto count = static_cast<double>(classes.size());
  const double corner = names + 36;
  const double cell = std::min(64.0, (page_width - corner - 10) / count);
  const double row_height = std::min(cell, 30.0);
  const bool names_lie = names + 6 < cell;
  const Box box{corner, names_lie ? 44 : corner, cell * count, row_height * count};

  Svg svg;
  svg.text({box.left + box.width / 2, 12}, "predicted", {.anchor = Anchor::middle, .bold = true});
  svg.text({12, box.top + box.height / 2}, "actual",
           {.anchor = Anchor::middle, .bold = true, .upright = true});
  for (std::size_t row = 0; row < classes.size(); ++row) {
    const double top = box.top + row_height * static_cast<double>(row);
    svg.text({box.left - 6, top + row_height / 2}, classes[row], {Anchor::end, names});
    svg.text({box.left + cell * (static_cast<double>(row) + 0.5), box.top - (names_lie ? 11 : 6)},
             classes[row], {names_lie ? Anchor::middle : Anchor::start, names, false, !names_lie});
    for (std::size_t column = 0; column < classes.size(); ++column) {
      const double share = shares(row, column);
      const double left = box.left + cell * static_cast<double>(column);
      svg.rectangle({left, top, cell, row_height}, shade(share > 0 ? share : 0), faint);
      if (!(share > 0)) continue;
      svg.text({left + cell / 2, top + row_height / 2}, percent_text(share, cell > 36),
               {.anchor = Anchor::middle, .fill = share > 0.36 ? "#ffffff" : ink});
    }
  }
  return {svg.finish(title, box.right() + 10, box.bottom() + 10), ConfusionShares{classes, shares}};
}

Axis axis_of(const Cloud& cloud, std::size_t feature) {
  std::vector<double> values;
  for (std::size_t row = 0; row < cloud.labels.size(); ++row) {
    if (std::isfinite(cloud.values(row, feature))) values.push_back(cloud.values(row, feature));
  }
  if (values.empty()) return Axis();
  std::ranges::sort(values);
  const double range = values.back() - values.front();
  // On a linear axis a heavy tail would press most rows into a corner.
  const bool heavy = range > 100 && values[values.size() * 3 / 4] - values.front() < range / 5;
  Axis axis(heavy ? Spacing::asinh : Spacing::linear);
  axis.cover(values);
  return axis;
}

Plot draw_scatter_matrix(const std::string& title, const Cloud& cloud) {
  constexpr double side = 180;
  constexpr double pitch = side + 18;
  constexpr double left = 84;
  const std::size_t count = cloud.features.size();
  const double width = left + pitch * static_cast<double>(count);
  std::vector<Key> keys;
  keys.reserve(cloud.classes.size());
  for (const std::string& name : cloud.classes) keys.push_back({name, {Look::marks, keys.size()}});

  Svg svg;
  const double top = draw_legend(svg, keys, width) + 4;
  for (std::size_t y = 0; y < count; ++y) {
    for (std::size_t x = 0; x < count; ++x) {
      const Box box{left + pitch * static_cast<double>(x), top + pitch * static_cast<double>(y),
                    side, side};
      const Frame frame{box, axis_of(cloud, x), axis_of(cloud, y)};
      frame.draw_x_ticks(svg, y + 1 == count);
      if (x != y) frame.draw_y_ticks(svg, x == 0);
      svg.rectangle(box, "none", grey);
      if (x == y) draw_histograms(svg, frame, cloud, x);
      if (x != y) draw_cloud(svg, frame, cloud, x, y);
      if (x == 0) {
        svg.text({12, box.top + side / 2}, cloud.features[y], {Anchor::middle, side, false, true});
      }
      if (y + 1 == count) {
        svg.text({box.left + side / 2, box.bottom() + 32}, cloud.features[x],
                 {Anchor::middle, side});
      }
    }
  }
  return {svg.finish(title, width, top + pitch * static_cast<double>(count) + 28), cloud};
}

}  // namespace leanset::plot
