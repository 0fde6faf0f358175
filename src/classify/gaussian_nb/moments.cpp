#include "classify/gaussian_nb/moments.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "classify/cells.hpp"

namespace leanset::gaussian_nb {
namespace {

/// One pass, with the sums taken about the first value so that they do not cancel.
class Sums {
 public:
  void add(double value, Weight weight) {
    if (weight_ == 0) origin_ = value;
    const double offset = value - origin_;
    const double weighted = static_cast<double>(weight) * offset;
    weight_ += weight;
    offsets_ += weighted;
    squares_ += weighted * offset;
  }

  Moments moments() const {
    if (weight_ == 0) return {};
    const auto weight = static_cast<double>(weight_);
    const double mean = offsets_ / weight;
    return {weight, origin_ + mean, std::max(squares_ / weight - mean * mean, 0.0)};
  }

 private:
  Weight weight_ = 0;
  double origin_ = 0;
  double offsets_ = 0;
  double squares_ = 0;
};

}  // namespace

std::vector<Moments> class_moments(const Table& table, std::size_t feature, const Counts& counts) {
  std::vector<Sums> sums(table.classes.size());
  for (const auto [code, label, weight] : counts) {
    if (code != missing_code) sums[label].add(table.features[feature].numbers[code], weight);
  }
  std::vector<Moments> moments(sums.size());
  std::ranges::transform(sums, moments.begin(), &Sums::moments);
  return moments;
}

std::vector<Moments> class_moments(const Table& table, std::size_t feature,
                                   const RowsByClass& sample) {
  std::vector<Moments> moments(table.classes.size());
  for_each_number(table.features[feature], sample.rows,
                  [&, sums = Sums(), c = std::size_t{0}](std::size_t i, double value) mutable {
                    if (!std::isnan(value)) sums.add(value, sample.weights[i]);
                    if (i + 1 < sample.starts[c + 1]) return;
                    moments[sample.labels[c++]] = std::exchange(sums, {}).moments();
                  });
  return moments;
}

Moments pool(std::span<const Moments> classes) {
  Moments all;
  for (const Moments& part : classes) {
    if (part.weight == 0) continue;
    all.weight += part.weight;
    const double share = part.weight / all.weight;
    const double step = part.mean - all.mean;
    all.mean += share * step;
    all.variance = (1 - share) * (all.variance + share * step * step) + share * part.variance;
  }
  return all;
}

}  // namespace leanset::gaussian_nb
