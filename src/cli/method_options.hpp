#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cli/options/option.hpp"
#include "leanset/forecast.hpp"
#include "leanset/learner.hpp"

// The options of methods that several commands use.

namespace leanset::cli {

/// --classifier NAME, and the learners' options.
struct Classifier {
  explicit Classifier(const LearnerPtr& by_default) : name(by_default->identity().name) {}
  LearnerPtr learner() const;

  std::string name;
  LearnerOptions options;
  OwnLearners own;
};
void declare_classifier(Options& options, Classifier& classifier);

/// For commands whose --classifier takes a list.
struct ClassifierList {
  explicit ClassifierList(const std::vector<LearnerPtr>& defaults);
  /// A learner for each name, a repeated name once.
  std::vector<LearnerPtr> learners() const;

  std::vector<std::string> names;
  LearnerOptions options;
  OwnLearners own;
};
void declare_classifiers(Options& options, ClassifierList& classifiers);

void declare_forecast(Options& options, ForecastOptions& forecast);
void declare_queries(Options& options, std::optional<std::int64_t>& queries);
/// --scale and --no-weights.
void declare_hdr(Options& options, Choice scale, bool& weights);

}  // namespace leanset::cli
