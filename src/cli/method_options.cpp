#include "cli/method_options.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "leanset/reduce.hpp"

namespace leanset::cli {
namespace {

void declare_learner_options(Options& options, LearnerOptions& learners) {
  XgboostOptions& xgboost = learners.xgboost;
  options.add("--neighbours N", &learners.knn.neighbours, "knn: the neighbours that vote");
  options.add("--trees N", &learners.forest.trees,
              "forest: the number of trees; xgboost: of rounds");
  options.add("--max-depth N", &learners.forest.max_depth,
              "forest, xgboost: the limit on a tree's depth",
              {.if_absent = fmt::format("none for forest, {} for xgboost", xgboost.max_depth)});
  options.add("--learning-rate ETA", &xgboost.learning_rate, "xgboost: the step size");
  options.add("--subsample S", &xgboost.subsample,
              "xgboost: the share of the rows that a tree sees");
  options.add("--colsample-bytree S", &xgboost.colsample,
              "xgboost: the share of the features that a tree sees");
  options.add("--min-child-weight W", &xgboost.min_child_weight,
              "xgboost: the least sum of Hessians in a leaf");
  options.add("--reg-lambda L", &xgboost.lambda, "xgboost: the L2 penalty on the leaves");
  options.add("--cost C", &learners.svm.cost, "svm, svm-rbf: the penalty on errors");
  options.add("--gamma G", &learners.kernel.gamma, "svm-rbf: the kernel's coefficient",
              {.if_absent = "set from the data"});
}

LearnerPtr find_learner(const std::string& name, const LearnerOptions& options,
                        const OwnLearners& own) {
  return own.contains(name) ? own.at(name) : make_learner(name, options);
}

}  // namespace

LearnerPtr Classifier::learner() const {
  return find_learner(name, options, own);
}

void declare_classifier(Options& options, Classifier& classifier) {
  options.add("--classifier NAME", &classifier.name, "what to train",
              {.choices = learner_names(), .own_learners = &classifier.own});
  declare_learner_options(options, classifier.options);
}

ClassifierList::ClassifierList(const std::vector<LearnerPtr>& defaults) {
  for (const LearnerPtr& learner : defaults) names.push_back(learner->identity().name);
}

std::vector<LearnerPtr> ClassifierList::learners() const {
  std::vector<LearnerPtr> all;
  for (auto name = names.begin(); name != names.end(); ++name) {
    if (std::find(names.begin(), name, *name) == name)
      all.push_back(find_learner(*name, options, own));
  }
  return all;
}

void declare_classifiers(Options& options, ClassifierList& classifiers) {
  options.add("--classifier NAMES", &classifiers.names, "what to train",
              {.choices = learner_names(), .own_learners = &classifiers.own});
  declare_learner_options(options, classifiers.options);
}

void declare_forecast(Options& options, ForecastOptions& forecast) {
  auto& [metric, fit] = forecast;
  options.add("--at SIZES", &fit.at, "forecast the score at these sizes",
              {.if_absent = fmt::to_string(fmt::join(FitOptions::default_at, ","))});
  options.add("--target CLASS=F", &fit.targets,
              "find the rows needed for this score; F alone is for every class");
  options.add("--metric NAME", choice(&metric.measure, measure_names),
              "the score to fit and forecast");
  options.add("--fpr SHARE", &metric.fpr, "the false positive rate of recall-at-fpr, such as 0.1%");
  options.add("--prevalence CLASS=SHARE", &metric.prevalence,
              "score for this mix of traffic, such as Normal=99%");
  options.add("--fit-to SIZE", &fit.fit_to, "the largest size that the fits and the forecast use",
              {.if_absent = "all"});
  options.add("--cutoffs SIZES", &fit.cutoffs, "where the backtest stops fitting",
              {.if_absent = fmt::to_string(fmt::join(FitOptions::default_cutoffs, ","))});
}

void declare_queries(Options& options, std::optional<std::int64_t>& queries) {
  options.add("--queries N", &queries, "about how many distinct rows ReliefF averages over",
              {.if_absent = "all, or a sample of large data"});
}

void declare_hdr(Options& options, Choice scale, bool& weights) {
  options.add("--scale HOW", std::move(scale),
              "the scale of the bins, where auto is asinh for heavy tails",
              {.if_absent = std::string(scale_names[static_cast<int>(HdrOptions().scale)])});
  options.add("--no-weights", TurnsOff{&weights},
              "forget how many rows were merged, as the paper does");
}

}  // namespace leanset::cli
