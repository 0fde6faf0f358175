#include "classify/laplace.hpp"

#include <cmath>

namespace leanset {

std::vector<double> smoothed_logs(std::span<const Weight> counts, std::size_t classes) {
  const std::size_t values = counts.size() / classes;
  std::vector<double> logs(counts.size());
  for (std::size_t label = 0; label < classes; ++label) {
    Weight total = 0;
    for (std::size_t cell = label; cell < counts.size(); cell += classes) total += counts[cell];
    const double log_total = std::log(static_cast<double>(total + values));
    for (std::size_t cell = label; cell < counts.size(); cell += classes) {
      logs[cell] = (counts[cell] > 0 ? std::log(counts[cell] + 1.0) : 0) - log_total;
    }
  }
  return logs;
}

std::vector<double> nominal_logs(const Column& column, const Counts& counts, std::size_t classes) {
  std::vector<Weight> cells((column.words.size() - 1) * classes);
  for (const auto [code, label, weight] : counts) {
    if (code != missing_code) cells[(code - 1) * classes + label] = weight;
  }
  return smoothed_logs(cells, classes);
}

}  // namespace leanset
