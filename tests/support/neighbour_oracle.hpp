#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "base/random.hpp"
#include "leanset/table.hpp"

namespace leanset {

struct ScatterShape {
  std::size_t rows = 100;
  std::size_t numeric = 3;
  std::size_t nominal = 1;
  std::size_t classes = 3;
  /// Numbers are whole and below this, so that distances tie. With 0 they are all different.
  std::uint64_t levels = 5;
  double missing = 0;
  /// Numbers are stretched by this about their middle, as test rows may be.
  double stretch = 1;
  /// The values of a nominal feature, of which the first are the commonest.
  std::size_t words = 4;
};

/// Weighted random rows, whose class depends in part on the first number.
inline Table scatter(const ScatterShape& shape, std::uint64_t seed) {
  Random random(seed);
  Table table;
  std::vector<ClassId> labels(shape.rows);
  std::vector<Weight> weights(shape.rows);
  for (ClassId& label : labels) label = random.below(1 + random.below(shape.classes));
  for (Weight& weight : weights) weight = random.below(4) == 0 ? 1 + random.below(14) : 1;
  for (std::size_t feature = 0; feature < shape.numeric; ++feature) {
    std::vector<double> cells(shape.rows);
    for (std::size_t row = 0; row < shape.rows; ++row) {
      double cell = shape.levels > 0 ? random.below(shape.levels) : random.uniform();
      if (feature == 0) cell += labels[row];
      cells[row] = random.uniform() < shape.missing ? NAN : (cell - 1) * shape.stretch;
    }
    table.features.push_back(numeric_column("x" + std::to_string(feature), cells));
  }
  for (std::size_t feature = 0; feature < shape.nominal; ++feature) {
    Column column{.name = "w" + std::to_string(feature)};
    std::vector<std::string> words{""};
    while (words.size() <= shape.words) words.push_back(std::to_string(100000 + words.size()));
    column.words = std::move(words);
    column.codes = Codes::make(shape.words + 1, shape.rows, [&](std::size_t) {
      const double skewed = std::pow(random.uniform(), 3) * static_cast<double>(shape.words);
      return random.uniform() < shape.missing ? missing_code : 1 + static_cast<Code>(skewed);
    });
    table.features.push_back(column);
  }
  for (std::size_t label = 0; label < shape.classes; ++label) {
    table.classes.push_back("c" + std::to_string(label));
  }
  table.labels = std::move(labels);
  table.weights = std::move(weights);
  return table;
}

/// The differences between rows, straight from their definition and in extended precision.
class Differences {
 public:
  Differences(const Table& training, const std::vector<Row>& rows) : training_(training) {
    for (const Column& column : training.features) {
      Scale scale;
      for (const Row row : rows) {
        scale.varies = scale.varies || column.codes[row] != column.codes[rows.front()];
        if (!column.is_numeric()) continue;
        scale.low = std::fmin(scale.low, column.numbers[column.codes[row]]);
        scale.high = std::fmax(scale.high, column.numbers[column.codes[row]]);
      }
      scales_.push_back(scale);
    }
  }

  long double on(std::size_t feature, const Table& queries, Row query, Row row) const {
    const Scale& scale = scales_[feature];
    const Column& left = queries.features[feature];
    const Column& right = training_.features[feature];
    const Code a = left.codes[query];
    const Code b = right.codes[row];
    if (!scale.varies || (a == missing_code && b == missing_code)) return 0;
    if (!left.is_numeric()) return a != b;
    const auto scaled = [&](long double x) {
      return scale.high > scale.low ? (x - scale.low) / (scale.high - scale.low) : 0;
    };
    if (a != missing_code && b != missing_code) {
      return std::abs(scaled(left.numbers[a]) - scaled(right.numbers[b]));
    }
    const long double z = scaled(a == missing_code ? right.numbers[b] : left.numbers[a]);
    return std::max(z, 1 - z);
  }

  double distance(bool squared, const Table& queries, Row query, Row row) const {
    long double sum = 0;
    for (std::size_t feature = 0; feature < scales_.size(); ++feature) {
      const long double apart = on(feature, queries, query, row);
      sum += squared ? apart * apart : apart;
    }
    return static_cast<double>(sum);
  }

 private:
  struct Scale {
    long double low = NAN;
    long double high = NAN;
    bool varies = false;
  };
  const Table& training_;
  std::vector<Scale> scales_;
};

/// The distance of the k-th copy, or infinity if there are fewer.
inline double kth_distance(std::vector<std::pair<double, Weight>> rows, Weight k) {
  std::sort(rows.begin(), rows.end());
  for (const auto& [distance, weight] : rows) {
    k -= weight;
    if (k <= 0) return distance;
  }
  return INFINITY;
}

inline bool is_tied(double a, double b) {
  return a == b || std::abs(a - b) < 1e-13 * std::min(a, b);
}

}  // namespace leanset
