#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "fit/points.hpp"
#include "leanset/forecast.hpp"

namespace leanset {

/// A parameter on which a model does not depend linearly.
struct Shape {
  std::string name;
  /// The search moves an unbounded coordinate, which this maps into the parameter's range.
  double (*value)(double coordinate, double smallest_size);
  /// Coordinates to start from: several, as noisy curves have several minima.
  std::vector<double> starts;
};

/// The curve a * basis(x) + c, with x in rows. Its parameters are a, the shapes, and c if fitted.
struct CurveModel {
  std::string name;
  std::string formula;
  double (*basis)(double x, std::span<const double> shapes);
  std::vector<Shape> shapes;
  /// c, unless it is fitted.
  std::optional<double> offset;
  /// Whether a fitted c is itself a score, and so lies in [0, 1].
  bool offset_is_score = false;
  /// Whether a figure of the curve draws it.
  bool is_drawn = false;

  std::vector<std::string> parameter_names() const;
  /// The score at x. It may leave [0, 1].
  double operator()(std::span<const double> parameters, double x) const;
};

const std::vector<CurveModel>& all_models();
/// Null if there is none of that name.
const CurveModel* find_model(std::string_view name);

namespace fit_status {
inline constexpr const char* converged = "converged";
/// The search stopped, or ran off, without a minimum. The numbers are the best that it found.
inline constexpr const char* not_converged = "not converged";
/// Very different parameters fit as well as those given.
inline constexpr const char* undetermined = "undetermined";
/// All scores are equal, so R2 is undefined.
inline constexpr const char* flat = "flat";
/// No more points than parameters. All numbers are NaN.
inline constexpr const char* too_few_points = "too few points";
}  // namespace fit_status

/// Unweighted least squares on the means.
Fit fit_model(const CurveModel& model, std::span<const Point> points);

}  // namespace leanset
