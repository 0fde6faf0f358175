#pragma once

#include <array>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "archive/layout.hpp"
#include "classify/metrics.hpp"

// What follows from confusion matrices, under the names that it has in every group.

namespace leanset {

/// It starts the name of an array or attribute that counts only the test rows that have no
/// duplicate in training.
inline constexpr const char* novel_prefix = "novel_";

/// The result's `confusion` and `novel_confusion`, which have `axes` before those of the classes.
void lay_out_confusions(const ArchiveLayout& group, ArchiveLayout::Axes axes, auto& result) {
  for (const char* side : {axis::actual, axis::predicted}) {
    group.derived_axis(side, [&] { return result.classes; });
    axes.emplace_back(side);
  }
  const std::string name = "confusion";
  group.confusions(name, axes, result.classes.size(), result.confusion);
  group.confusions(novel_prefix + name, axes, result.classes.size(), result.novel_confusion);
}

/// Which of the result's classes are normal. Its classes are laid out already.
void lay_out_normal_classes(const ArchiveLayout& group, auto& result) {
  group.attribute("has_normal_class", result.has_normal_class);
  const char* const name = "further_normal_classes";
  if (group.has(name, true)) group.attribute(name, result.further_normal_classes);
  group.require(
      result.further_normal_classes == 0 || result.further_normal_classes < result.classes.size(),
      name);
}

/// `scores` is a Scores, or a TrialScores whose first axes are `axes`.
void store_scores(const ArchiveLayout& group, const std::string& prefix, ArchiveLayout::Axes axes,
                  const std::vector<std::string>& classes, auto scores) {
  group.derived_axis(axes.emplace_back(axis::series), [&] { return series_names(classes); });
  group.array(prefix + "f_measure", axes, scores.f_measure);
  group.array(prefix + "precision", axes, scores.precision);
  group.array(prefix + "recall", axes, scores.recall);
}

using Headlines = std::array<std::pair<const char*, double>, 5>;

inline Headlines headlines(std::span<const Weight> confusion, std::size_t normal_classes) {
  const Scores scores = score(confusion);
  const Detection detection = score_detection(confusion, normal_classes);
  return {{{"accuracy", scores.accuracy()},
           {"macro_f", scores.macro_f()},
           {"detection_accuracy", detection.accuracy},
           {"detection_recall", detection.recall},
           {"false_positive_rate", detection.false_positive_rate}}};
}

}  // namespace leanset
