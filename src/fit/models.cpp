#include "fit/models.hpp"

#include <algorithm>
#include <cmath>

namespace leanset {
namespace {

Shape exponent() {
  return {"alpha", [](double coordinate, double) { return coordinate; }, {0.05, 1.5}};
}

Shape positive_exponent() {
  return {"alpha", [](double coordinate, double) { return std::exp(coordinate); }, {-2, 0.5}};
}

Shape shift() {
  const auto below_smallest = [](double coordinate, double smallest) {
    return std::min(smallest * (1 - std::exp(coordinate)), std::nextafter(smallest, 0.0));
  };
  return {"b", below_smallest, {-20, -5, -1, 3}};
}

}  // namespace

const std::vector<CurveModel>& all_models() {
  using Shapes = std::span<const double>;
  static const std::vector<CurveModel> models = {
      {.name = "power",
       .formula = "a x^alpha",
       .basis = [](double x, Shapes p) { return std::pow(x, p[0]); },
       .shapes = {exponent()},
       .offset = 0,
       .is_drawn = true},
      {.name = "shifted_power",
       .formula = "a (x - b)^alpha",
       .basis = [](double x, Shapes p) { return std::pow(x - p[0], p[1]); },
       .shapes = {shift(), exponent()},
       .offset = 0,
       .is_drawn = true},
      {.name = "inverse_power",
       .formula = "1 - a x^-alpha",
       .basis = [](double x, Shapes p) { return -std::pow(x, -p[0]); },
       .shapes = {exponent()},
       .offset = 1},
      {.name = "ceiling_power",
       .formula = "c - a x^-alpha",
       .basis = [](double x, Shapes p) { return -std::pow(x, -p[0]); },
       .shapes = {positive_exponent()},
       .offset_is_score = true},
      {.name = "linear", .formula = "c + a x", .basis = [](double x, Shapes) { return x; }},
      {.name = "log_linear",
       .formula = "c + a ln x",
       .basis = [](double x, Shapes) { return std::log(x); }},
  };
  return models;
}

const CurveModel* find_model(std::string_view name) {
  const auto found = std::ranges::find(all_models(), name, &CurveModel::name);
  return found == all_models().end() ? nullptr : &*found;
}

std::vector<std::string> CurveModel::parameter_names() const {
  std::vector<std::string> names = {"a"};
  for (const Shape& shape : shapes) names.push_back(shape.name);
  if (!offset) names.emplace_back("c");
  return names;
}

double CurveModel::operator()(std::span<const double> parameters, double x) const {
  return parameters[0] * basis(x, parameters.subspan(1)) + offset.value_or(parameters.back());
}

}  // namespace leanset
