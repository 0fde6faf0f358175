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

/// Of the twin of an array or attribute that counts the novel test rows alone.
inline constexpr const char* novel_prefix = "novel_";

/// `confusion` and its twin, with their last two axes. They lie along `axes` before those.
void lay_out_confusions(const ArchiveLayout& group, ArchiveLayout::Axes axes, auto& result) {
  const std::size_t actual = axes.size();
  for (const char* side : {axis::actual, axis::predicted}) {
    group.derived_axis(side, [&] { return result.classes; });
    axes.emplace_back(side);
  }
  const std::string name = "confusion";
  group.array(name, axes, result.confusion);
  group.array(novel_prefix + name, axes, result.novel_confusion);
  const std::vector<std::size_t>& shape = result.confusion.shape;
  const std::size_t classes = result.classes.size();
  group.require(classes > 0 && shape[actual] == classes && shape[actual + 1] == classes, name);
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

inline Headlines headlines(std::span<const Weight> confusion, bool has_normal_class) {
  const Scores scores = score(confusion);
  const Detection detection = score_detection(confusion, has_normal_class);
  return {{{"accuracy", scores.accuracy()},
           {"macro_f", scores.macro_f()},
           {"detection_accuracy", detection.accuracy},
           {"detection_recall", detection.recall},
           {"false_positive_rate", detection.false_positive_rate}}};
}

}  // namespace leanset
