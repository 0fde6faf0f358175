#pragma once

#include <string>
#include <vector>

#include "cli/options/option.hpp"
#include "leanset/classify/classifier.hpp"
#include "leanset/fit/analysis.hpp"
#include "leanset/reduce/hdr.hpp"
#include "leanset/select/ranking.hpp"

// The options of methods that several commands use. A seed is the command's own to pass on.

namespace leanset::cli {

/// --classifier NAME, and the classifiers' settings.
void declare_classifier(Options& options, ClassifierOptions& classifier);

/// For commands whose --classifier takes a list.
struct ClassifierList {
  std::vector<std::string> names;
  ClassifierOptions settings;

  /// The settings under each name, a repeated name once.
  std::vector<ClassifierOptions> each() const;
};
void declare_classifiers(Options& options, ClassifierList& classifiers);

void declare_fitting(Options& options, Metric& metric, FitOptions& fit);
void declare_ranking(Options& options, RankingOptions& ranking);
/// --scale and --no-weights. `scale_given` may be null.
void declare_hdr(Options& options, HdrOptions& hdr, bool* scale_given);

}  // namespace leanset::cli
