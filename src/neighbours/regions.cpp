#include "neighbours/regions.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "base/joined.hpp"
#include "neighbours/search.hpp"

namespace leanset {
namespace {

/// The most points of the sample that a region has, unless no cut can divide them.
constexpr std::size_t sampled_per_region = 64;

void lower_to(std::span<double> values, const double* others) {
  for (double& value : values) value = std::min(value, *others++);
}

/// The least of all ranks' values at each position. Each rank finds a part of them.
std::vector<double> minima_over_ranks(const Communicator& comm, std::span<const double> values) {
  std::vector<std::span<const double>> outgoing;
  for (std::size_t rank = 0, ranks = comm.size(); rank < ranks; ++rank) {
    const std::size_t first = values.size() * rank / ranks;
    outgoing.push_back(values.subspan(first, values.size() * (rank + 1) / ranks - first));
  }
  auto parts = comm.all_to_all(outgoing);
  for (const std::vector<double>& part : parts) lower_to(parts.front(), part.data());
  return joined(comm.all_gather(parts.front()));
}

}  // namespace

Regions::Regions(const Communicator& comm, const Space& space, const Table& shard,
                 std::span<const Row> rows, std::size_t region_rows)
    : space_(space), nearest_in_box_(space.width()) {
  const std::size_t step = region_rows / sampled_per_region + 1;
  std::vector<Row> sampled;
  for (std::size_t at = step * comm.rank() / comm.size(); at < rows.size(); at += step) {
    sampled.push_back(rows[at]);
  }
  std::vector<double> points;
  space.locate(shard, sampled, points);
  points = joined(comm.all_gather(points));
  std::vector<const double*> sample;
  for (std::size_t at = 0; at < points.size(); at += space.width()) sample.push_back(&points[at]);
  add_nodes(sample, {rows.begin(), rows.end()}, shard);
  boxes_ = minima_over_ranks(comm, own_boxes(shard));
}

void Regions::add_nodes(std::span<const double*> sample, std::vector<Row> rows,
                        const Table& shard) {
  const std::size_t node = nodes_.size();
  const Cut cut = sample.size() > sampled_per_region ? choose_cut(space_, sample) : Cut();
  nodes_.push_back({.cut = cut, .end = node + 1, .region = static_cast<Id>(size())});
  const auto is_low = [&](const double* point) { return point[cut.axis] <= cut.threshold; };
  const std::size_t lows = std::ranges::partition(sample, is_low).begin() - sample.begin();
  if (sample.size() <= sampled_per_region || lows == 0 || lows == sample.size()) {
    own_rows_.push_back(std::move(rows));
    return;
  }
  std::vector<Row> sides[2];
  {
    std::vector<double> values(rows.size());
    space_.locate_on_axis(shard, rows, cut.axis, values.data());
    for (std::size_t at = 0; at < rows.size(); ++at) {
      sides[values[at] > cut.threshold].push_back(rows[at]);
    }
    rows = std::vector<Row>();
  }
  add_nodes(sample.first(lows), std::move(sides[0]), shard);
  nodes_[node].high_child = nodes_.size();
  add_nodes(sample.subspan(lows), std::move(sides[1]), shard);
  nodes_[node].end = nodes_.size();
}

std::vector<double> Regions::own_boxes(const Table& shard) const {
  const std::size_t width = space_.width();
  std::vector<double> boxes(nodes_.size() * 2 * width, std::numeric_limits<double>::infinity());
  const auto box_of = [&](std::size_t node) {
    return std::span(boxes).subspan(node * 2 * width, 2 * width);
  };
  // An axis at a time, so that its column stays in the cache.
  std::vector<double> values;
  for (std::size_t axis = 0; axis < width; ++axis) {
    for (std::size_t node = 0; node < nodes_.size(); ++node) {
      const std::vector<Row>& rows = own_rows_[nodes_[node].region];
      if (nodes_[node].high_child != 0 || rows.empty()) continue;
      values.resize(rows.size());
      space_.locate_on_axis(shard, rows, axis, values.data());
      double low = values.front();
      double high = low;
      for (const double value : values) {
        low = std::min(low, value);
        high = std::max(high, value);
      }
      box_of(node)[axis] = low;
      box_of(node)[width + axis] = -high;
    }
  }
  for (std::size_t node = nodes_.size(); node-- > 0;) {
    if (nodes_[node].high_child == 0) continue;
    lower_to(box_of(node), box_of(node + 1).data());
    lower_to(box_of(node), box_of(nodes_[node].high_child).data());
  }
  return boxes;
}

void Regions::find_within(const double* point, double reach, std::vector<Id>& found) {
  const std::size_t width = space_.width();
  double* __restrict const nearest = nearest_in_box_.data();
  for (std::size_t node = 0; node < nodes_.size();) {
    const double* const box = &boxes_[node * 2 * width];
    for (std::size_t axis = 0; axis < width; ++axis) {
      nearest[axis] = std::min(std::max(point[axis], box[axis]), -box[width + axis]);
    }
    if (distance_between(space_, point, nearest) > reach * rounding_margin) {
      node = nodes_[node].end;
      continue;
    }
    if (nodes_[node].high_child == 0) found.push_back(nodes_[node].region);
    ++node;
  }
}

}  // namespace leanset
