// Variable projection: for given shapes, the best a and c follow in closed form, so Ceres searches
// the shapes alone. That removes the long, thin valley between a and alpha. Its TinySolver is the
// same Levenberg-Marquardt method as its Solver, without the set-up cost or the logging.

#include <ceres/tiny_solver.h>

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>

#include "fit/collect.hpp"
#include "fit/models.hpp"

namespace leanset {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

/// The residuals as a function of unbounded coordinates, one for each shape.
class Projection {
 public:
  using Scalar = double;
  // NOLINTBEGIN(readability-identifier-naming): the names that TinySolver asks for
  enum { NUM_RESIDUALS = Eigen::Dynamic, NUM_PARAMETERS = Eigen::Dynamic };
  int NumResiduals() const { return points_.size(); }
  int NumParameters() const { return model_.shapes.size(); }
  // NOLINTEND(readability-identifier-naming)

  Projection(const CurveModel& model, std::span<const Point> points)
      : model_(model), points_(points), scores_(points.size()) {
    std::ranges::transform(points, scores_.data(), &Point::mean);
  }

  bool operator()(const double* coordinates, double* residuals, double* jacobian) const {
    const VectorXd at = VectorXd::Map(coordinates, NumParameters());
    const VectorXd here = project(at).residuals;
    VectorXd::Map(residuals, here.size()) = here;
    if (jacobian != nullptr) MatrixXd::Map(jacobian, here.size(), at.size()) = slopes(at, here);
    return true;
  }

  struct Best {
    std::vector<double> parameters;
    VectorXd residuals;
    /// Shapes that leave no room to extrapolate without overflow count as the worst fit.
    bool has_room = true;
  };

  Best project(const VectorXd& at) const {
    std::vector<double> parameters(1 + at.size());
    for (int shape = 0; shape < at.size(); ++shape) {
      parameters[1 + shape] = model_.shapes[shape].value(at[shape], points_.front().size);
    }
    VectorXd basis(points_.size());
    std::ranges::transform(points_, basis.data(), [&](const Point& point) {
      return model_.basis(point.size, std::span(parameters).subspan(1));
    });
    const double unit = basis.cwiseAbs().maxCoeff();
    basis /= unit;
    const double offset = model_.offset ? *model_.offset : best_offset(basis);
    const VectorXd rest = scores_.array() - offset;
    const double scale = basis.dot(rest) / basis.squaredNorm();
    parameters[0] = scale / unit;
    if (!model_.offset) parameters.push_back(offset);
    const bool has_room = unit > 1e-100 && unit < 1e100;
    if (!has_room) return {parameters, VectorXd::Ones(scores_.size()), false};
    return {parameters, scale * basis - rest};
  }

  MatrixXd slopes(const VectorXd& at, const VectorXd& here) const {
    constexpr double step = 1e-7;
    MatrixXd jacobian(here.size(), at.size());
    for (int shape = 0; shape < at.size(); ++shape) {
      VectorXd moved = at;
      moved[shape] += step;
      jacobian.col(shape) = (project(moved).residuals - here) / step;
    }
    return jacobian;
  }

  double sst() const { return (scores_.array() - scores_.mean()).square().sum(); }
  bool is_flat() const { return scores_.minCoeff() == scores_.maxCoeff(); }

 private:
  double best_offset(const VectorXd& basis) const {
    const VectorXd centred = basis.array() - basis.mean();
    const double spread = centred.squaredNorm();
    const double scale = spread > 0 ? centred.dot(scores_) / spread : 0;
    const double offset = scores_.mean() - scale * basis.mean();
    return model_.offset_is_score ? std::clamp(offset, 0.0, 1.0) : offset;
  }

  const CurveModel& model_;
  std::span<const Point> points_;
  VectorXd scores_;
};

/// Every combination of the shapes' starts.
std::vector<VectorXd> start_values(const CurveModel& model) {
  std::vector<VectorXd> starts = {VectorXd::Zero(model.shapes.size())};
  for (std::size_t shape = 0; shape < model.shapes.size(); ++shape) {
    std::vector<VectorXd> combined;
    for (VectorXd start : starts) {
      for (const double coordinate : model.shapes[shape].starts) {
        start[shape] = coordinate;
        combined.push_back(start);
      }
    }
    starts = std::move(combined);
  }
  return starts;
}

struct Minimum {
  VectorXd at;
  bool converged;
};

/// TinySolver knows no bounds and no failure: a search that overflow holds up ends as if it had
/// found a minimum.
bool is_clear_of_overflow(const Projection& projection, const VectorXd& at) {
  for (int shape = 0; shape < at.size(); ++shape) {
    for (const double step : {-0.01, 0.01}) {
      if (!projection.project(at + step * VectorXd::Unit(at.size(), shape)).has_room) return false;
    }
  }
  return true;
}

/// Takes a few steps from each start, and follows the most promising to its end.
Minimum minimise(const CurveModel& model, const Projection& projection) {
  Minimum best{VectorXd::Zero(model.shapes.size()), true};
  if (model.shapes.empty() || projection.is_flat()) return best;

  ceres::TinySolver<Projection> solver;
  solver.options.gradient_tolerance = solver.options.cost_threshold = 0;
  solver.options.parameter_tolerance = 1e-10;
  // Its header calls this one relative, but it is compared with the change in cost itself.
  solver.options.function_tolerance = 1e-15 * projection.sst();
  solver.options.max_num_iterations = 15;
  double lowest = INFINITY;
  for (VectorXd at : start_values(model)) {
    const double cost = solver.Solve(projection, &at).final_cost;
    if (cost < lowest) best.at = at;
    lowest = std::min(lowest, cost);
  }
  solver.options.max_num_iterations = 200;
  const auto status = solver.Solve(projection, &best.at).status;
  best.converged =
      status != decltype(solver)::HIT_MAX_ITERATIONS && is_clear_of_overflow(projection, best.at);
  return best;
}

/// Whether the standard error of the coordinates is below 10 in every direction. That much is ten
/// in an exponent, or a factor of 22,000 in a shift.
bool is_determined(const MatrixXd& jacobian, double rse) {
  if (jacobian.cols() == 0) return true;
  const Eigen::SelfAdjointEigenSolver<MatrixXd> information(jacobian.transpose() * jacobian,
                                                            Eigen::EigenvaluesOnly);
  constexpr double differencing_noise = 1e-7;
  return 10 * std::sqrt(std::max(information.eigenvalues()[0], 0.0)) > rse + differencing_noise;
}

}  // namespace

Fit fit_model(const CurveModel& model, std::span<const Point> points) {
  const std::size_t parameters = model.parameter_names().size();
  if (points.size() <= parameters) {
    return {std::vector(parameters, undefined), undefined, undefined, undefined,
            fit_status::too_few_points};
  }
  const Projection projection(model, points);
  const Minimum minimum = minimise(model, projection);
  const Projection::Best best = projection.project(minimum.at);

  Fit fit{.parameters = best.parameters, .sse = best.residuals.squaredNorm()};
  fit.rse = std::sqrt(fit.sse / (points.size() - parameters));
  fit.r2 = projection.is_flat() ? undefined : 1 - fit.sse / projection.sst();
  if (projection.is_flat()) {
    fit.status = fit_status::flat;
  } else if (!is_determined(projection.slopes(minimum.at, best.residuals), fit.rse)) {
    fit.status = fit_status::undetermined;
  } else {
    fit.status = minimum.converged ? fit_status::converged : fit_status::not_converged;
  }
  return fit;
}

}  // namespace leanset
