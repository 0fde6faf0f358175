#pragma once

#include <span>
#include <string>
#include <vector>

#include "leanset/base/grid.hpp"
#include "leanset/table/table.hpp"

namespace leanset {

/// The classes, then "weighted", "macro" and "micro".
std::vector<std::string> series_names(const std::vector<std::string>& classes);

/// One value for each series. A class with no test row has NaN, and the means pass over it.
struct Scores {
  std::vector<double> precision;
  std::vector<double> recall;
  std::vector<double> f_measure;

  double macro_f() const { return f_measure[f_measure.size() - 2]; }
  double accuracy() const { return f_measure.back(); }
};

/// `confusion` is square: [actual, predicted].
Scores score(std::span<const Weight> confusion);
Scores score(std::span<const double> confusion);

/// The sum of some confusion matrices, as shares of each actual class. NaN if it has no test row.
Grid<double> confusion_shares(std::span<const Weight> matrices, std::size_t classes);

/// Shares, with every class but the first, normal one counted as attack.
struct Detection {
  double accuracy;
  double recall;
  double false_positive_rate;
};
/// Without a normal class they are undefined.
Detection score_detection(std::span<const Weight> confusion, bool has_normal_class = true);

}  // namespace leanset
