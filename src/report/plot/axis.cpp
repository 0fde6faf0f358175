#include "report/plot/axis.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "report/plot/svg.hpp"

namespace leanset::plot {
namespace {

constexpr double margin = 0.04;
/// Beyond this, a range's arithmetic overflows.
constexpr double largest_value = 1e300;

/// "0.25", "500", "20k", "1.5M"
std::string label_of(double value) {
  const double size = std::abs(value);
  if (size >= 1e12 || (size > 0 && size < 1e-4)) return fmt::format("{:.6g}", value);
  if (size >= 1e9) return fmt::format("{:.10g}G", value / 1e9);
  if (size >= 1e6) return fmt::format("{:.10g}M", value / 1e6);
  if (size >= 1e3) return fmt::format("{:.10g}k", value / 1e3);
  return fmt::format("{:.10g}", value + 0.0);
}

/// "0.90" beside "0.92".
void align_decimals(std::vector<Tick>& ticks) {
  std::size_t decimals = 0;
  for (const Tick& tick : ticks) {
    if (tick.label.find_first_not_of("-.0123456789") != std::string::npos) return;
    const std::size_t point = tick.label.find('.');
    if (point != std::string::npos) decimals = std::max(decimals, tick.label.size() - point - 1);
  }
  for (Tick& tick : ticks) tick.label = fmt::format("{:.{}f}", tick.value + 0.0, decimals);
}

}  // namespace

bool Axis::can_show(double value) const {
  return std::abs(value) <= largest_value && (spacing_ != Spacing::log || value > 0);
}

void Axis::cover(double value) {
  if (!can_show(value)) return;
  lowest_ = std::min(lowest_, value);
  highest_ = std::max(highest_, value);
}

void Axis::cover(const std::vector<double>& values) {
  for (const double value : values) cover(value);
}

void Axis::cover_score(double score) {
  cover({std::max(score - 0.01, 0.0), std::min(score + 0.01, 1.0)});
}

double Axis::transformed(double value) const {
  if (spacing_ == Spacing::linear) return value;
  return spacing_ == Spacing::log ? std::log(value) : std::asinh(value);
}

Axis::Ends Axis::ends() const {
  if (lowest_ > highest_) return {0, 1};
  const double low = transformed(lowest_);
  const double high = transformed(highest_);
  const double size = std::max(std::abs(low), std::abs(high));
  if (high - low > std::max(1e-6 * size, 1e-12)) {
    return {low - margin * (high - low), high + margin * (high - low)};
  }
  const double room = spacing_ == Spacing::linear ? 0.05 * std::max(1.0, size) : 1;
  return {low - room, high + room};
}

double Axis::share(double value) const {
  const auto [low, high] = ends();
  return (transformed(value) - low) / (high - low);
}

double Axis::value_at(double share) const {
  const auto [low, high] = ends();
  const double place = low + share * (high - low);
  if (spacing_ == Spacing::linear) return place;
  return spacing_ == Spacing::log ? std::exp(place) : std::sinh(place);
}

/// At most about `count` multiples of 1, 2 or 5 times a power of ten.
std::vector<double> Axis::even_values(double count) const {
  const double least_step = (value_at(1) - value_at(0)) / count;
  const double power = std::pow(10, std::floor(std::log10(least_step)));
  const double ratio = least_step / power;
  const double step = power * (ratio <= 1 ? 1 : ratio <= 2 ? 2 : ratio <= 5 ? 5 : 10);
  const double first = std::ceil(value_at(0) / step);
  std::vector<double> values;
  for (int at = 0; at <= count && (first + at) * step <= value_at(1); ++at) {
    values.push_back((first + at) * step);
  }
  return values;
}

/// Every `stride`-th power of ten, or else every power with its double and its fivefold.
std::vector<double> Axis::power_values(int stride, bool with_halves) const {
  std::vector<double> values;
  const auto add = [&](double value) {
    if (can_show(value) && share(value) >= 0 && share(value) <= 1) values.push_back(value);
  };
  add(0);
  const double farthest = std::min(std::max(-value_at(0), value_at(1)), largest_value);
  for (int exponent = spacing_ == Spacing::log ? -12 / stride * stride : stride;
       exponent <= std::log10(farthest); exponent += stride) {
    for (const double factor : with_halves ? std::vector{1.0, 2.0, 5.0} : std::vector{1.0}) {
      add(factor * std::pow(10, exponent));
      add(-factor * std::pow(10, exponent));
    }
  }
  std::ranges::sort(values);
  return values;
}

std::vector<Tick> Axis::ticks(double length, bool horizontal) const {
  std::vector<std::vector<double>> choices;
  for (const int count : {8, 5, 3, 2}) choices.push_back(even_values(count));
  if (spacing_ != Spacing::linear && ends().high - ends().low > 2) {
    choices = {power_values(1, spacing_ == Spacing::log)};
    for (const int stride : {1, 2, 3, 4, 6, 9, 15, 30, 100}) {
      choices.push_back(power_values(stride, false));
    }
  }
  std::vector<Tick> ticks;
  const auto crowded = [&](const Tick& one, const Tick& next) {
    const double needed = horizontal ? (text_length(one.label) + text_length(next.label)) / 2 + 10
                                     : 1.5 * line_height;
    return (share(next.value) - share(one.value)) * length < needed;
  };
  for (const std::vector<double>& values : choices) {
    ticks.clear();
    for (const double value : values) ticks.push_back({value, label_of(value)});
    align_decimals(ticks);
    if (std::ranges::adjacent_find(ticks, crowded) == ticks.end()) return ticks;
  }
  ticks.resize(1);
  return ticks;
}

}  // namespace leanset::plot
