#pragma once

#include <limits>
#include <string>
#include <vector>

namespace leanset::plot {

/// asinh is for heavy tails that include zero.
enum class Spacing { linear, log, asinh };

struct Tick {
  double value;
  std::string label;
};

/// A range of values, which grows to cover what is drawn.
class Axis {
 public:
  Axis() = default;
  explicit Axis(Spacing spacing) : spacing_(spacing) {}

  Spacing spacing() const { return spacing_; }
  bool can_show(double value) const;
  /// Values that it cannot show are passed over.
  void cover(double value);
  void cover(const std::vector<double>& values);

  /// Covers a score with some room on both sides, so that a small difference looks small.
  void cover_score(double score);

  /// From 0 at the low end to 1 at the high end, with a margin inside both.
  double share(double value) const;
  double value_at(double share) const;
  /// Round values whose labels fit an axis of this many pixels.
  std::vector<Tick> ticks(double length, bool horizontal) const;

 private:
  struct Ends {
    double low;
    double high;
  };

  double transformed(double value) const;
  Ends ends() const;
  std::vector<double> even_values(double count) const;
  std::vector<double> power_values(int stride, bool with_halves) const;

  Spacing spacing_ = Spacing::linear;
  double lowest_ = std::numeric_limits<double>::infinity();
  double highest_ = -std::numeric_limits<double>::infinity();
};

}  // namespace leanset::plot
