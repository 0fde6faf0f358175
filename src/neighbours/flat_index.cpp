// Builds a flat index, the points without nodes, where a tree could rule nothing out. That is so
// when all rows are about equally far apart, as on many independent features (Beyer, Goldstein,
// Ramakrishnan and Shaft, "When is 'nearest neighbor' meaningful?", ICDT 1999). Such an index is
// searched by brute force, and saves the time of building nodes and trying them.

#include <algorithm>
#include <cmath>
#include <vector>

#include "neighbours/search.hpp"
#include "parallel/host_memory.hpp"

namespace leanset {
namespace {

/// Distances vary by less than this share of their mean from about 40 independent features on.
constexpr double even_spread = 0.12;
/// A point with fewer numbers is quickly put in a tree anyway.
constexpr std::size_t fewest_axes = 32;
/// The rows among which that spread is measured, and those whose nearest row is then sought.
constexpr std::size_t paired_rows = 32;
constexpr std::size_t probes = 8;
/// Below this many numbers, it is faster for each rank to build its own copy than to share one.
constexpr std::size_t shared_from = 1 << 19;

/// The distance itself, where the space gives its square.
double length_of(const Space& space, double distance) {
  return space.norm() == Norm::euclidean ? std::sqrt(distance) : distance;
}

struct Lengths {
  double mean;
  double deviation;
};

Lengths lengths_between_some(const Space& space, const Table& table, std::span<const Row> rows) {
  std::vector<Row> some(paired_rows);
  for (std::size_t i = 0; i < some.size(); ++i) some[i] = rows[i * rows.size() / some.size()];
  std::vector<double> points;
  space.locate(table, some, points);
  double sum = 0;
  double squares = 0;
  for (std::size_t a = 0; a < points.size(); a += space.width()) {
    for (std::size_t b = 0; b < a; b += space.width()) {
      const double length = length_of(space, distance_between(space, &points[a], &points[b]));
      sum += length;
      squares += length * length;
    }
  }
  constexpr double pairs = paired_rows * (paired_rows - 1.0) / 2;
  const double mean = sum / pairs;
  return {mean, std::sqrt(std::max(0.0, squares / pairs - mean * mean))};
}

Tree flat_index(const Communicator& comm, const Space& space, const Table& table,
                const Sample& sample) {
  const std::size_t width = space.width();
  const Communicator team = sample.rows.size() * width >= shared_from ? comm : Communicator();
  Tree flat{space, share_on_host<Row>(team, sample.rows),
            share_on_host<Weight>(team, sample.weights)};
  flat.points =
      fill_on_host<double>(team, sample.rows.size() * width, [&](std::span<double> points) {
        const Run own = part_on_host(team, sample.rows.size());
        space.locate(table, flat.rows.span().subspan(own.first, own.count),
                     points.data() + own.first * width);
      });
  flat.quantised = quantise_rows(team, flat);
  return flat;
}

/// Whether most rows have another within this length. A few pairs cannot show small, tight groups.
bool has_close_rows(const Tree& flat, double length) {
  const std::size_t width = flat.space.width();
  std::vector<double> queries;
  std::vector<Nearest> nearest(probes);
  for (std::size_t i = 0; i < probes; ++i) {
    const std::size_t place = i * flat.rows.size() / probes;
    const auto point = flat.points.span().subspan(place * width, width);
    queries.insert(queries.end(), point.begin(), point.end());
    nearest[i].reset(flat.weights[place] + 1);  // The row finds its own copies first.
  }
  search_by_brute_force(flat, queries, nearest);
  const auto is_close = [&](const Nearest& one) {
    return length_of(flat.space, one.reach()) < length;
  };
  return 2 * std::ranges::count_if(nearest, is_close) > std::ssize(nearest);
}

}  // namespace

Tree index_rows(const Communicator& comm, const Space& space, const Table& table,
                const Sample& sample) {
  if (space.features().size() >= fewest_axes && sample.rows.size() >= paired_rows) {
    const Lengths lengths = lengths_between_some(space, table, sample.rows);
    if (lengths.deviation < even_spread * lengths.mean) {
      Tree flat = flat_index(comm, space, table, sample);
      if (!has_close_rows(flat, lengths.mean / 2)) return flat;
    }
  }
  return build_tree(comm, space, table, sample);
}

}  // namespace leanset
