#include "cli/method_options.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace leanset::cli {
namespace {

void declare_settings(Options& options, ClassifierOptions& classifier) {
  options.add("--neighbours N", &classifier.neighbours, "knn: the neighbours that vote",
              {.at_least = 1});
  options.add("--trees N", &classifier.trees, "forest: the number of trees", {.at_least = 1});
  options.add("--max-depth N", &classifier.max_depth, "forest: the limit on a tree's depth",
              {.at_least = 1, .if_absent = "none"});
  options.add("--cost C", &classifier.cost, "svm, svm-rbf: the penalty on errors",
              {.at_least = 1e-9});
  options.add("--gamma G", &classifier.gamma, "svm-rbf: the kernel's coefficient",
              {.at_least = 1e-9, .if_absent = "set from the data"});
}

}  // namespace

void declare_classifier(Options& options, ClassifierOptions& classifier) {
  options.add("--classifier NAME", &classifier.name, "what to train",
              {.choices = classifier_names()});
  declare_settings(options, classifier);
}

std::vector<ClassifierOptions> ClassifierList::each() const {
  std::vector<ClassifierOptions> all;
  for (const std::string& name : names) {
    if (std::ranges::count(all, name, &ClassifierOptions::name) > 0) continue;
    all.emplace_back(settings).name = name;
  }
  return all;
}

void declare_classifiers(Options& options, ClassifierList& classifiers) {
  options.add("--classifier NAMES", &classifiers.names, "what to train",
              {.choices = classifier_names()});
  declare_settings(options, classifiers.settings);
}

void declare_fitting(Options& options, Metric& metric, FitOptions& fit) {
  options.add("--at SIZES", &fit.at, "forecast the score at these sizes",
              {.if_absent = fmt::to_string(fmt::join(FitOptions::default_at, ","))});
  options.add("--target CLASS=F", &fit.targets,
              "find the rows needed for this score; F alone is for every class");
  options.add("--metric NAME", choice(&metric.measure, measure_names),
              "the score to fit and forecast");
  options.add("--prevalence CLASS=SHARE", &metric.prevalence,
              "score for this mix of traffic, such as Normal=99%");
  options.add("--fit-to SIZE", &fit.fit_to, "the largest size that the fits and the forecast use",
              {.if_absent = "all"});
  options.add("--cutoffs SIZES", &fit.cutoffs, "where the backtest stops fitting",
              {.if_absent = fmt::to_string(fmt::join(FitOptions::default_cutoffs, ","))});
}

void declare_ranking(Options& options, RankingOptions& ranking) {
  options.add("--queries N", &ranking.queries, "about how many distinct rows ReliefF averages over",
              {.at_least = 100, .if_absent = "all, or a sample of large data"});
}

void declare_hdr(Options& options, HdrOptions& hdr, bool* scale_given) {
  options.add("--scale HOW", choice(&hdr.scale, scale_names),
              "the scale of the bins, where auto is asinh for heavy tails", {.given = scale_given});
  options.add("--no-weights", TurnsOff{&hdr.weights},
              "forget how many rows were merged, as the paper does");
}

}  // namespace leanset::cli
