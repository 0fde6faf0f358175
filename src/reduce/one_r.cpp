#include "reduce/one_r.hpp"

#include <algorithm>
#include <numeric>

#include "parallel/map.hpp"
#include "table/counts.hpp"

namespace leanset {
namespace {

/// Holte's default, and Weka's: an interval stays open until its majority class has so many rows.
constexpr Weight smallest_majority = 6;

/// Adjacent values that share one prediction.
class Interval {
 public:
  explicit Interval(std::size_t classes) : weights_(classes) {}

  void add(std::span<const Count> value) {
    for (const Count& count : value) {
      if (weights_[count.label] == 0) present_.push_back(count.label);
      const Weight weight = weights_[count.label] += count.weight;
      if (weight > majority() || (weight == majority() && count.label < label_)) {
        label_ = count.label;
      }
    }
  }
  ClassId label() const { return label_; }
  Weight majority() const { return weights_[label_]; }

  /// Returns the rows that it got right.
  Weight close() {
    const Weight right = majority();
    for (const ClassId label : present_) weights_[label] = 0;
    present_.clear();
    return right;
  }

 private:
  std::vector<Weight> weights_;
  std::vector<ClassId> present_;
  ClassId label_ = 0;
};

/// Each categorical value predicts its own majority class, and so do the missing cells.
Weight rows_right(const Counts& counts, bool is_numeric, std::size_t classes) {
  Weight right = 0;
  Interval interval(classes);
  for (auto first = counts.begin(); first != counts.end();) {
    const Code code = first->code;
    const auto end = std::find_if(first, counts.end(), [&](auto& c) { return c.code != code; });
    const std::span<const Count> value(first, end);
    const ClassId label = std::ranges::max_element(value, {}, &Count::weight)->label;
    if (interval.majority() >= smallest_majority && label != interval.label()) {
      right += interval.close();
    }
    interval.add(value);
    if (!is_numeric || code == missing_code) right += interval.close();
    first = end;
  }
  return right + interval.close();
}

}  // namespace

std::vector<double> one_r_scores(const Communicator& comm, const Table& table) {
  const auto weights = class_weights(table);
  const auto total = static_cast<double>(std::reduce(weights.begin(), weights.end()));
  return parallel_map(comm, table.features.size(), [&](std::size_t feature) {
    const bool is_numeric = table.features[feature].is_numeric();
    return rows_right(count_values(table, feature), is_numeric, table.classes.size()) / total;
  });
}

}  // namespace leanset
