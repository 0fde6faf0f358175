#include "neighbours/space.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace leanset {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr std::size_t many_values = 256;

std::size_t padded(std::size_t axes) {
  return (axes + Space::block - 1) / Space::block * Space::block;
}

template <class T>
Extent extent_of(const Column& column, std::span<const T> codes, std::span<const Row> rows) {
  Code lowest = ~Code{0};
  Code below_lowest_present = ~Code{0};
  Code highest = 0;
  for (const Row row : rows) {
    const Code code = codes[row];
    lowest = std::min(lowest, code);
    // The missing code, 0, wraps round to the largest, and so is never the least.
    below_lowest_present = std::min(below_lowest_present, code - 1);
    highest = std::max(highest, code);
  }
  if (!column.is_numeric()) return {static_cast<double>(lowest), static_cast<double>(highest)};
  if (highest == missing_code) return {.has_gaps = true};
  return {column.numbers[below_lowest_present + 1], column.numbers[highest],
          lowest == missing_code};
}

}  // namespace

void Extent::include(const Extent& other) {
  low = std::min(low, other.low);
  high = std::max(high, other.high);
  has_gaps = has_gaps || other.has_gaps;
}

std::vector<Extent> extents_of(const Table& table, std::span<const Row> rows) {
  if (rows.empty()) return std::vector<Extent>(table.features.size());
  std::vector<Extent> extents;
  extents.reserve(table.features.size());
  for (const Column& column : table.features) {
    extents.push_back(
        column.codes.visit([&](auto codes) { return extent_of(column, codes, rows); }));
  }
  return extents;
}

std::vector<Extent> extents_of(const Table& table) {
  std::vector<Row> rows(table.rows());
  std::iota(rows.begin(), rows.end(), 0);
  return extents_of(table, rows);
}

Space::Space(Norm norm, const Table& columns, std::span<const Extent> training,
             std::span<const Extent> queries)
    : norm_(norm) {
  std::vector<std::size_t> complete;
  std::vector<std::size_t> nominal;
  for (std::size_t feature = 0; feature < training.size(); ++feature) {
    const Extent& extent = training[feature];
    const bool varies = extent.low < extent.high || (extent.low == extent.high && extent.has_gaps);
    if (!varies) continue;
    if (!columns.features[feature].is_numeric()) {
      nominal.push_back(feature);
    } else if (extent.has_gaps || (!queries.empty() && queries[feature].has_gaps)) {
      features_.push_back(feature);
    } else {
      complete.push_back(feature);
    }
  }
  flagged_axes_ = features_.size();
  features_.insert(features_.end(), complete.begin(), complete.end());
  for (const std::size_t feature : features_) {
    const double range = training[feature].high / 2 - training[feature].low / 2;
    scales_.push_back({training[feature].low / 2, range > 0 ? range : infinity});
  }
  for (const std::size_t feature : nominal) {
    if (columns.features[feature].dictionary_size() > many_values) {
      many_valued_axes_.push_back(features_.size());
    }
    features_.push_back(feature);
  }

  first_flag_ = std::max(block, padded(features_.size()));
  caps_.assign(first_flag_ + padded(flagged_axes_), infinity);
  std::fill_n(caps_.begin() + numeric_axes(), nominal.size(), 1);
}

void Space::locate(const Table& table, std::span<const Row> rows,
                   std::vector<double>& points) const {
  points.resize(rows.size() * width());
  locate(table, rows, points.data());
}

void Space::locate(const Table& table, std::span<const Row> rows, double* points) const {
  const std::size_t stride = width();
  // A tile's points stay in the cache while its columns are read. Wide points do not fit anyway,
  // and with more rows at a time each dictionary is fetched less often.
  const std::size_t tile = std::min(rows.size(), stride <= 256 ? std::size_t{256} : 4096);
  std::vector<double> places(block * tile);
  for (std::size_t first = 0; first < rows.size(); first += tile) {
    const auto some = rows.subspan(first, std::min(tile, rows.size() - first));
    for (std::size_t axis = 0; axis < stride; axis += block) {
      for (std::size_t j = 0; j < block; ++j)
        locate_on_axis(table, some, axis + j, &places[j * tile]);
      double* out = &points[first * stride + axis];
      for (std::size_t i = 0; i < some.size(); ++i, out += stride) {
        for (std::size_t j = 0; j < block; ++j) out[j] = places[j * tile + i];
      }
    }
  }
}

// Each step is a loop of its own, so that many cache misses are in flight at once.
void Space::locate_on_axis(const Table& table, std::span<const Row> rows, std::size_t axis,
                           double* places) const {
  const bool is_flag = axis >= first_flag_;
  if (is_flag) axis -= first_flag_;
  if (axis >= (is_flag ? flagged_axes_ : features_.size())) {
    std::fill_n(places, rows.size(), 0);
    return;
  }
  const Column& column = table.features[features_[axis]];
  const auto write = [&](auto place_of) {
    column.codes.visit([&](auto codes) {
      for (std::size_t i = 0; i < rows.size(); ++i) places[i] = place_of(codes[rows[i]]);
    });
  };
  if (is_flag) return write([](Code code) { return gap * (code == missing_code); });
  if (!column.is_numeric()) return write([](Code code) { return code; });

  write([numbers = column.numbers.data()](Code code) { return numbers[code]; });
  const auto [low, range] = scales_[axis];
  for (double& place : std::span(places, rows.size())) place = (place / 2 - low) / range;
  if (axis >= flagged_axes_) return;
  for (double& place : std::span(places, rows.size())) place = std::isnan(place) ? gap : place;
}

}  // namespace leanset
