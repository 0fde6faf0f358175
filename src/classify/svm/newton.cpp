#include "classify/svm/newton.hpp"

#include <fmt/format.h>

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <utility>

#include "base/option_name.hpp"
#include "leanset/error.hpp"

namespace leanset::svm {
namespace {

using Vector = Eigen::VectorXd;

/// Up to here the Hessian is kept and factorised; beyond, conjugate gradients never form it.
constexpr std::size_t most_dimensions_to_factorise = 400;
/// The search ends when the objective can fall, or has fallen, by less than this share of itself.
constexpr double tolerance = 1e-7;

std::vector<double> identity(std::size_t size) {
  std::vector<double> matrix(size * size);
  for (std::size_t i = 0; i < size; ++i) matrix[i * size + i] = 1;
  return matrix;
}

/// I + the sum of the active terms' outer products, kept up to date as points come and go.
class Hessian {
 public:
  Hessian(const Points& points, std::span<const Term> terms, std::vector<double> of_all)
      : points_(points), terms_(terms), matrix_(std::move(of_all)), is_in_(terms.size(), 1) {}

  /// Nothing if rounding has cost the matrix its definiteness, which takes enormous costs.
  std::optional<Vector> direction(std::span<const double> slacks, std::span<const Term> active,
                                  const Vector& gradient) {
    update(slacks, active);
    const auto size = static_cast<Eigen::Index>(points_.dimensions);
    const Eigen::Map<const Eigen::MatrixXd> by_column(matrix_.data(), size + 1, size + 1);
    const Eigen::LLT<Eigen::MatrixXd> factors(by_column.topLeftCorner(size, size).transpose());
    if (factors.info() != Eigen::Success) return std::nullopt;
    Vector step = Vector::Zero(size + 1);
    step.head(size) = factors.solve(-gradient.head(size));
    return step;
  }

 private:
  void update(std::span<const double> slacks, std::span<const Term> active) {
    changes_.clear();
    for (const Term& term : terms_) {
      const bool is_active = slacks[term.point] > 0;
      if (is_active == static_cast<bool>(is_in_[term.point])) continue;
      is_in_[term.point] = is_active;
      changes_.push_back({term.point, is_active ? term.factor : -term.factor});
    }
    const bool start_over = active.size() < changes_.size();
    if (start_over) matrix_ = identity(points_.dimensions + 1);
    add_outer_products(points_, start_over ? active : changes_, matrix_.data());
  }

  const Points& points_;
  std::span<const Term> terms_;
  std::vector<double> matrix_;
  std::vector<std::uint8_t> is_in_;
  std::vector<Term> changes_;
};

Vector hessian_diagonal(const Points& points, std::span<const Term> active) {
  Vector diagonal = Vector::Ones(points.dimensions + 1);
  double* const sums = diagonal.data();
  for (const Term term : active) {
    const float* const x = points.dense_of(term.point);
    for (std::size_t j = 0; j < points.dense_width; ++j) sums[j] += term.factor * x[j] * x[j];
    for (const std::uint32_t slot : points.slots_of(term.point)) sums[slot] += term.factor;
  }
  return diagonal;
}

/// An approximate Newton step, by conjugate gradients preconditioned with the diagonal.
Vector iterative_direction(const Points& points, std::span<const Term> active,
                           const Vector& gradient) {
  // Nash's rule: stop when a step gains little against the mean gain of the steps so far.
  constexpr double least_gain = 0.1;
  const Vector scaling = hessian_diagonal(points, active).cwiseInverse();
  Vector step = Vector::Zero(gradient.size());
  Vector residual = -gradient;
  Vector search = residual.cwiseProduct(scaling);
  Vector curved;
  double norm = residual.dot(search);
  double total_gain = 0;
  for (Eigen::Index steps = 1; steps <= gradient.size() && norm > 0; ++steps) {
    curved = search;
    add_projected(points, active, search.data(), curved.data());
    const double length = norm / search.dot(curved);
    step += length * search;
    residual -= length * curved;
    const double gain = length * norm;
    total_gain += gain;
    if (static_cast<double>(steps) * gain < least_gain * total_gain) break;
    const double last_norm = std::exchange(norm, residual.cwiseAbs2().dot(scaling));
    search = residual.cwiseProduct(scaling) + (norm / last_norm) * search;
  }
  return step;
}

/// The length t that minimises the objective along a step that lowers slack i by t * rates[i]. The
/// derivative is piecewise linear and rising: Newton's method, kept inside a bracket.
double best_length(std::span<const Term> terms, std::span<const double> slacks,
                   std::span<const double> rates, const Vector& weights, const Vector& step) {
  constexpr int most_passes = 50;
  constexpr double precision = 1e-3;
  const double first_slope = weights.dot(step);
  const double least_curvature = step.squaredNorm();
  double low = 0;
  double high = std::numeric_limits<double>::infinity();
  double length = 1;
  for (int pass = 0; pass < most_passes; ++pass) {
    double slope = first_slope + length * least_curvature;
    double curvature = least_curvature;
    for (std::size_t i = 0; i < terms.size(); ++i) {
      const double slack = slacks[i] - length * rates[i];
      if (slack <= 0) continue;
      slope -= terms[i].factor * rates[i] * slack;
      curvature += terms[i].factor * rates[i] * rates[i];
    }
    (slope < 0 ? low : high) = length;
    const double next = length - slope / curvature;
    if (std::abs(next - length) <= precision * length) return next;
    length = next > low && next < high ? next : (low + high) / 2;
  }
  return low;
}

}  // namespace

NewtonSolver::NewtonSolver(const Points& points, std::span<const double> costs) : points_(points) {
  terms_.reserve(points.count);
  for (std::uint32_t i = 0; i < points.count; ++i) terms_.push_back({i, 2 * costs[i]});
  if (points.dimensions <= most_dimensions_to_factorise) {
    first_hessian_ = identity(points.dimensions + 1);
    add_outer_products(points, terms_, first_hessian_.data());
  }
}

std::vector<double> NewtonSolver::solve(std::span<const double> signs) const {
  Vector weights = Vector::Zero(points_.dimensions + 1);
  std::vector<double> slacks(points_.count, 1);
  std::vector<double> rates(points_.count);
  std::vector<Term> active;
  std::vector<Term> gradient_terms;
  Hessian hessian(points_, terms_, first_hessian_);

  for (double before = std::numeric_limits<double>::infinity();;) {
    active.clear();
    gradient_terms.clear();
    double objective = weights.squaredNorm() / 2;
    for (const Term& term : terms_) {
      const double slack = slacks[term.point];
      if (slack <= 0) continue;
      active.push_back(term);
      gradient_terms.push_back({term.point, -term.factor * slack * signs[term.point]});
      objective += term.factor * slack * slack / 2;
    }
    Vector gradient = weights;
    add_points(points_, gradient_terms, gradient.data());
    if (!std::isfinite(objective + gradient.squaredNorm())) {
      throw Error(fmt::format("svm: {} is too large to compute with", option_name("cost")));
    }
    // The Hessian is at least I, so the minimum is at most |gradient|^2 / 2 lower.
    const double left = std::min(gradient.squaredNorm() / 2, before - objective);
    if (left <= tolerance * objective) break;
    before = objective;

    auto step = first_hessian_.empty() ? std::nullopt : hessian.direction(slacks, active, gradient);
    if (!step) step = iterative_direction(points_, active, gradient);
    project(points_, step->data(), rates.data());
    for (std::size_t i = 0; i < rates.size(); ++i) rates[i] *= signs[i];
    const double length = best_length(terms_, slacks, rates, weights, *step);
    weights += length * *step;
    for (std::size_t i = 0; i < slacks.size(); ++i) slacks[i] -= length * rates[i];
  }
  return {weights.begin(), weights.end()};
}

}  // namespace leanset::svm
