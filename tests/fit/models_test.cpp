#include "fit/models.hpp"

#include <gmock/gmock.h>

#include "fit/analysis.hpp"
#include "fit/curves.hpp"
#include "leanset/error.hpp"

namespace leanset {
namespace {

using testing::DoubleNear;
using testing::Each;
using testing::ElementsAre;
using testing::IsNan;

Fit fit(const std::string& model, const Synthetic& curve) {
  return fit_model(*find_model(model), points_up_to(make_points(curve), 0, curve.sizes.back()));
}

void expect_recovered(const std::string& model, const std::vector<double>& parameters,
                      const std::function<double(double)>& formula) {
  SCOPED_TRACE(model);
  const Fit found = fit(model, {formula});
  EXPECT_EQ(found.status, fit_status::converged);
  EXPECT_NEAR(found.r2, 1, 1e-12);
  ASSERT_EQ(found.parameters.size(), parameters.size());
  for (std::size_t at = 0; at < parameters.size(); ++at) {
    EXPECT_NEAR(found.parameters[at] / parameters[at], 1, 1e-6);
  }
  EXPECT_NEAR((*find_model(model))(found.parameters, 12345), formula(12345), 1e-7);
}

TEST(Models, RecoverKnownParameters) {
  expect_recovered("power", {0.3, 0.11}, [](double x) { return 0.3 * std::pow(x, 0.11); });
  expect_recovered("power", {2, -0.2}, [](double x) { return 2 * std::pow(x, -0.2); });
  for (const double b : {-3000.0, -50.0, 120.0, 199.0}) {
    expect_recovered("shifted_power", {0.5, b, 0.06},
                     [=](double x) { return 0.5 * std::pow(x - b, 0.06); });
  }
  expect_recovered("inverse_power", {3, 0.45}, [](double x) { return 1 - 3 * std::pow(x, -0.45); });
  expect_recovered("ceiling_power", {9, 0.7, 0.8},
                   [](double x) { return 0.8 - 9 * std::pow(x, -0.7); });
  expect_recovered("linear", {1e-4, 0.2}, [](double x) { return 0.2 + 1e-4 * x; });
  expect_recovered("log_linear", {0.1, -0.3}, [](double x) { return 0.1 * std::log(x) - 0.3; });
}

TEST(Models, GoodnessOfFitFollowsItsDefinition) {
  // The line through 0.1, 0.3, 0.2, 0.4 has the slope 0.08 and residuals of 0.03 and 0.09, twice.
  const std::vector<double> scores = {0.1, 0.3, 0.2, 0.4};
  const Fit line = fit("linear", {[&](double x) { return scores[x - 1]; }, even_sizes(1, 4)});
  EXPECT_NEAR(line.sse, 0.018, 1e-12);
  EXPECT_NEAR(line.rse, std::sqrt(0.009), 1e-12);
  EXPECT_NEAR(line.r2, 1 - 0.018 / 0.05, 1e-12);
}

TEST(Models, TheCeilingIsAScore) {
  EXPECT_EQ(fit("ceiling_power", {[](double x) { return x / 6000; }}).parameters.back(), 1);
}

TEST(Models, WhatCannotBeFittedIsAStatus) {
  for (const CurveModel& model : all_models()) {
    SCOPED_TRACE(model.name);
    const Fit two = fit(model.name, {[](double x) { return x / 1000; }, {100, 200}});
    EXPECT_EQ(two.status, fit_status::too_few_points);
    EXPECT_THAT(two.parameters, Each(IsNan()));
    for (const double level : {0.0, 0.7, 1.0}) {
      const Fit flat = fit(model.name, {[=](double) { return level; }});
      EXPECT_EQ(flat.status, fit_status::flat);
      EXPECT_NEAR(model(flat.parameters, 1e5), level, 1e-9);
    }
  }
  const Synthetic last_alone{[](double x) { return x == 5000 ? 0.2 : 0; }};
  EXPECT_NE(fit("shifted_power", last_alone).status, fit_status::converged);
  EXPECT_EQ(fit("power", last_alone).status, fit_status::not_converged);
  const Synthetic exponential{[](double x) { return 0.1 * std::exp(x / 4000); }};
  EXPECT_NE(fit("shifted_power", exponential).status, fit_status::converged);
}

TEST(Backtest, ComparesWithTheSizesAfterTheCutoff) {
  const auto bends = [](double x) { return std::min(x, 800.0) / 1000; };
  const Backtest backtest = analyse(make_points({bends, even_sizes(100, 10)}), {}).backtest;
  ASSERT_THAT(backtest.cutoffs, ElementsAre(100, 200, 500));
  const auto error = [&](const std::string& model) {
    return backtest.error(2, std::ranges::find(backtest.models, model) - backtest.models.begin(),
                          0);
  };
  EXPECT_NEAR(error("linear"), (0.1 + 0.2) / 5, 1e-12);
  EXPECT_NEAR(error("last_value"), (0.1 + 0.2 + 0.3 + 0.3 + 0.3) / 5, 1e-12);
  EXPECT_EQ(backtest.status(1, 0, 0), fit_status::too_few_points);
}

TEST(Backtest, CoverageCountsMissesOnBothSides) {
  // After a plateau, the five later means are: above, on it, below, on it, above.
  const std::vector<double> later = {0.99, 0.5, 0.01, 0.5, 0.99};
  const auto jumps = [&](double x) { return x <= 1000 ? 0.5 : later[x / 100 - 11]; };
  const Points points = make_points({.score = jumps, .sizes = even_sizes(100, 15), .noise = 0.001});
  EXPECT_DOUBLE_EQ(analyse(points, {.cutoffs = {"1000"}}).backtest.coverage(0, 0), 0.4);
}

/// Classes normal, a and b: one size, and two equal repeats.
Curve small_curve() {
  Curve curve{.classes = {"normal", "a", "b"}, .available = {110, 66, 44}, .sizes = {20}};
  curve.training_counts = Grid<Weight>({1, 2, 3});
  using Counts = std::vector<Weight>;
  curve.confusion = Grid<SparseConfusion>({1, 2}, to_sparse(Counts{99, 1, 0, 0, 54, 6, 0, 0, 40}));
  curve.novel_confusion =
      Grid<SparseConfusion>({1, 2}, to_sparse(Counts{9, 1, 0, 0, 4, 6, 0, 0, 0}));
  return curve;
}

TEST(Points, FollowTheMetric) {
  const auto of = [](Measure measure) { return curve_points(small_curve(), {measure}); };
  EXPECT_DOUBLE_EQ(of(Measure::f).mean(0, 1), 108.0 / 115);
  EXPECT_DOUBLE_EQ(of(Measure::precision).mean(0, 1), 54.0 / 55);
  EXPECT_DOUBLE_EQ(of(Measure::recall).mean(0, 1), 0.9);
  EXPECT_DOUBLE_EQ(of(Measure::novel_f).mean(0, 1), 8.0 / 15);
  EXPECT_EQ(of(Measure::novel_f).repeats(0, 2), 0);
  EXPECT_EQ(of(Measure::f).confused_with[1], "b");
  EXPECT_EQ(of(Measure::precision).confused_with[1], "normal");
}

TEST(Points, PrevalenceReweightsTheTestRows) {
  // Of 10,000 rows, 9,900 are normal and raise 99 false alarms; the other 100 keep their mix.
  const Points points = curve_points(small_curve(), {.prevalence = {"normal=99%"}});
  EXPECT_THAT(points.mean(0, 1), DoubleNear(108.0 / (108 + 99 + 6), 1e-12));
  EXPECT_EQ(points.confused_with[1], "normal");
}

TEST(Points, WrongOptionsAreRefusedBeforeAnyTrial) {
  Curve planned = small_curve();
  planned.confusion = planned.novel_confusion = {};
  planned.training_counts = {};
  using Items = std::vector<std::string>;
  for (const Items& items : {Items{"c=5%"}, Items{"a"}, Items{"a=100%"}, Items{"a=60%", "b=40%"},
                             Items{"a=1%", "a=2%"}, Items{"normal=1%", "a=1%", "b=1%"}}) {
    EXPECT_THROW(plan_points(planned, {.prevalence = items}), UsageError) << items.front();
  }
  const Points points = plan_points(planned, {.prevalence = {"normal=0.7", "a=0.2", "b=0.1"}});
  for (const FitOptions& options : std::vector<FitOptions>{{.fit_to = "19"},
                                                           {.cutoffs = {"20"}},
                                                           {.at = {"0.01%"}},
                                                           {.targets = {"c=0.5"}},
                                                           {.targets = {"a=1.5"}},
                                                           {.targets = {"a=nan"}},
                                                           {.targets = {"a"}}}) {
    EXPECT_THROW(check_fit_options(points, options), UsageError);
  }
  EXPECT_NO_THROW(check_fit_options(points, {.at = {"10x"}, .targets = {"A=70%", "0.9"}}));
}

}  // namespace
}  // namespace leanset
