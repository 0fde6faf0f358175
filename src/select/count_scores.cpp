// Scores from a feature's table of values against classes, as Weka defines them. With H for
// entropy, the information gain is H(class) - H(class given value), the gain ratio divides it by
// H(value) (Quinlan, "Induction of decision trees", Machine Learning 1, 1986), and the symmetric
// uncertainty by the mean of H(value) and H(class). Numbers are first binned at their MDL cuts.

#include "select/count_scores.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <span>
#include <vector>

#include "bins/mdl.hpp"

namespace leanset {
namespace {

/// Calls `use(weights by class)` for each categorical value or numeric bin that occurs.
void for_each_value(const Column& column, std::span<const Count> present, std::size_t classes,
                    auto use) {
  std::vector<double> cuts;
  if (column.is_numeric()) {
    cuts = mdl_cuts(present, column.numbers.span(), classes, CutCost::candidate_cuts);
  }
  const auto value_of = [&](Code code) -> std::size_t {
    if (!column.is_numeric()) return code;
    return std::lower_bound(cuts.begin(), cuts.end(), column.numbers[code]) - cuts.begin();
  };
  std::vector<double> by_class(classes);
  for (auto count = present.begin(); count != present.end();) {
    const std::size_t value = value_of(count->code);
    const auto end = std::partition_point(
        count, present.end(), [&](const Count& next) { return value_of(next.code) == value; });
    std::fill(by_class.begin(), by_class.end(), 0);
    for (; count != end; ++count) by_class[count->label] += static_cast<double>(count->weight);
    use(by_class);
  }
}

double n_log_n(double n) {
  return n > 0 ? n * std::log(n) : 0;
}

}  // namespace

CountScores count_scores(const Column& column, const Counts& counts, std::size_t classes) {
  std::vector<double> class_totals(classes);
  std::vector<double> missing(classes);
  auto first_present = counts.begin();
  for (const Count& count : counts) {
    class_totals[count.label] += static_cast<double>(count.weight);
    if (count.code != missing_code) continue;
    missing[count.label] = static_cast<double>(count.weight);
    ++first_present;
  }
  const double total = std::accumulate(class_totals.begin(), class_totals.end(), 0.0);
  const double present = total - std::accumulate(missing.begin(), missing.end(), 0.0);

  // Entropies are kept in nats and times the total: N H = N ln N - sum(n ln n).
  double over_classes = 0;
  double over_values = 0;
  double over_cells = 0;
  for (const double weight : class_totals) over_classes += n_log_n(weight);
  CountScores scores;
  for_each_value(column, {first_present, counts.end()}, classes, [&](const auto& by_class) {
    // Each class's missing cells are spread over the values by their shares, which stay the same.
    const double known = std::accumulate(by_class.begin(), by_class.end(), 0.0);
    const double share = known / present;
    over_values += n_log_n(known + share * (total - present));
    for (std::size_t label = 0; label < classes; ++label) {
      const double observed = by_class[label] + share * missing[label];
      const double expected = share * class_totals[label];
      if (expected == 0) continue;
      scores.chi_squared += (observed - expected) * (observed - expected) / expected;
      over_cells += n_log_n(observed);
    }
  });
  const double class_entropy = n_log_n(total) - over_classes;
  const double value_entropy = n_log_n(total) - over_values;
  if (scores.chi_squared == 0 || class_entropy == 0) return {};

  const double gain = std::max(0.0, class_entropy - (over_values - over_cells));
  scores.info_gain = gain / total / std::numbers::ln2;
  scores.gain_ratio = gain / value_entropy;
  scores.symmetric_uncertainty = 2 * gain / (value_entropy + class_entropy);
  return scores;
}

}  // namespace leanset
