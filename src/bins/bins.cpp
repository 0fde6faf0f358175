#include "bins/bins.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "bins/k_means.hpp"
#include "table/bin_suffix.hpp"

namespace leanset {
namespace {

/// Whether three quarters of the rows are under a tenth of the largest magnitude, so that a few
/// linear bins would hold them all. asinh is nearly linear up to 1, so small values lose nothing.
bool has_heavy_tail(const Column& column, const Counts& counts, double largest) {
  Weight small = 0;
  Weight total = 0;
  for (const Count& count : counts) {
    if (count.code == missing_code) continue;
    total += count.weight;
    if (std::abs(column.numbers[count.code]) < largest / 10) small += count.weight;
  }
  return largest > 1 && small >= 0.75 * total;
}

std::vector<double> occurring_values(const Column& column, const Counts& counts) {
  std::vector<double> values;
  values.reserve(std::min(counts.size(), column.numbers.size()));
  Code last = missing_code;
  for (const Count& count : counts) {
    if (count.code != last) values.push_back(column.numbers[count.code]);
    last = count.code;
  }
  return values;
}

double mean(std::span<const double> values) {
  const long double origin = values.front();
  long double sum = 0;
  for (const double value : values) sum += value - origin;
  return origin + sum / values.size();
}

}  // namespace

Bins fit_bins(const Column& column, const Counts& counts, std::size_t count, Scale scale) {
  const std::vector<double> values = occurring_values(column, counts);
  if (scale == Scale::automatic) {
    const double largest = values.empty() ? 0 : std::max(-values.front(), values.back());
    scale = has_heavy_tail(column, counts, largest) ? Scale::asinh : Scale::linear;
  }
  std::vector<double> stretched(scale == Scale::asinh ? values.size() : 0);
  for (std::size_t at = 0; at < stretched.size(); ++at) stretched[at] = std::asinh(values[at]);
  const std::span<const double> scaled = scale == Scale::asinh ? stretched : values;
  const auto unscale = [&](double x) { return scale == Scale::asinh ? std::sinh(x) : x; };

  // The clamps keep rounding from moving a value out of its cluster.
  Bins bins{.scale = scale};
  std::size_t first = 0;
  double last_centre = 0;
  for (const std::size_t end : k_means(scaled, count)) {
    const double centre = mean(scaled.subspan(first, end - first));
    bins.centres.push_back(std::clamp(unscale(centre), values[first], values[end - 1]));
    if (first > 0) {
      bins.edges.push_back(std::clamp(unscale(std::midpoint(last_centre, centre)),
                                      values[first - 1],
                                      std::nextafter(values[first], values[first - 1])));
    }
    last_centre = centre;
    first = end;
  }
  return bins;
}

Column bin_column(const Column& column, const Bins& bins) {
  std::vector<double> numbers(bins.edges.size() + 2, std::numeric_limits<double>::quiet_NaN());
  std::iota(numbers.begin() + 1, numbers.end(), 0.0);
  std::vector<Code> new_code(column.numbers.size(), missing_code);
  std::size_t bin = 0;
  for (Code code = 1; code < new_code.size(); ++code) {
    while (bin < bins.edges.size() && column.numbers[code] > bins.edges[bin]) ++bin;
    new_code[code] = bin + 1;
  }
  Column binned{.name = column.name + bin_suffix, .numbers = std::move(numbers)};
  binned.codes = recode(column.codes, new_code, binned.numbers.size());
  return binned;
}

}  // namespace leanset
