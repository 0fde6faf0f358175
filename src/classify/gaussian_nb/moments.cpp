#include "classify/gaussian_nb/moments.hpp"

#include <algorithm>

namespace leanset::gaussian_nb {
namespace {

/// One pass, with each class's sums taken about its first value so that they do not cancel.
std::vector<Moments> measure(const Table& table, std::size_t feature, std::size_t cells,
                             auto cell_at) {
  struct Sums {
    Weight weight = 0;
    double origin = 0;
    double offsets = 0;
    double squares = 0;
  };
  std::vector<Sums> classes(table.classes.size());
  const double* const numbers = table.features[feature].numbers.data();
  for (std::size_t i = 0; i < cells; ++i) {
    const Count cell = cell_at(i);
    if (cell.code == missing_code) continue;
    Sums& sums = classes[cell.label];
    if (sums.weight == 0) sums.origin = numbers[cell.code];
    const double offset = numbers[cell.code] - sums.origin;
    const double weighted = static_cast<double>(cell.weight) * offset;
    sums.weight += cell.weight;
    sums.offsets += weighted;
    sums.squares += weighted * offset;
  }

  std::vector<Moments> moments(classes.size());
  std::ranges::transform(classes, moments.begin(), [](const Sums& sums) -> Moments {
    if (sums.weight == 0) return {};
    const auto weight = static_cast<double>(sums.weight);
    const double mean = sums.offsets / weight;
    return {weight, sums.origin + mean, std::max(sums.squares / weight - mean * mean, 0.0)};
  });
  return moments;
}

}  // namespace

std::vector<Moments> class_moments(const Table& table, std::size_t feature, const Counts& counts) {
  return measure(table, feature, counts.size(), [&](std::size_t i) { return counts[i]; });
}

std::vector<Moments> class_moments(const Table& table, std::size_t feature, const Sample& sample) {
  return table.features[feature].codes.visit([&](auto codes) {
    return measure(table, feature, sample.rows.size(), [&](std::size_t i) {
      return Count{codes[sample.rows[i]], table.labels[sample.rows[i]], sample.weights[i]};
    });
  });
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
