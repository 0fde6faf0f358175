#include "classify/forest/levels.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <utility>

#include "leanset/parallel/node_memory.hpp"

namespace leanset::forest {
namespace {

constexpr std::size_t most_levels = std::size_t{std::numeric_limits<Level>::max()} + 1;

/// Below every place of a value that the sample has, so it goes with the rarest.
constexpr double unseen_place = -1;

struct Stop {
  Code code;
  double place;
};

std::vector<Stop> numeric_stops(const Column& column, std::span<const Weight> weights, Axis& axis) {
  std::vector<Stop> stops;
  Weight total = 0;
  for (Code code = 1; code < weights.size(); ++code) {
    if (weights[code] == 0) continue;
    stops.push_back({code, column.numbers[code]});
    total += weights[code];
  }
  if (stops.empty()) return {{missing_code, axis.missing}};

  std::size_t median = 0;
  for (Weight below = weights[stops[0].code]; below < total - below;) {
    below += weights[stops[++median].code];
  }
  axis.missing = stops[median].place;
  if (weights[missing_code] > 0) {
    // A level of their own lets a tree learn from the fact that cells are missing.
    const double above =
        median + 1 < stops.size() ? stops[median + 1].place : std::numeric_limits<double>::max();
    axis.missing = std::midpoint(axis.missing, above);
    stops.insert(stops.begin() + median + 1, {missing_code, axis.missing});
  }
  return stops;
}

std::vector<Stop> nominal_stops(std::span<const Weight> weights, Axis& axis) {
  std::vector<Stop> stops;
  for (Code code = 0; code < weights.size(); ++code) {
    if (weights[code] > 0) stops.push_back({code, 0});
  }
  std::ranges::sort(stops, {},
                    [&](const Stop& stop) { return std::pair(weights[stop.code], stop.code); });
  axis.places.assign(weights.size(), unseen_place);
  for (std::size_t i = 0; i < stops.size(); ++i) {
    axis.places[stops[i].code] = stops[i].place = static_cast<double>(i);
  }
  return stops;
}

/// Lays out the axis, and returns the level of each code that the sample has.
std::vector<Level> lay_out(const Column& column, const RowsByClass& sample, Axis& axis) {
  std::vector<Weight> weights(column.dictionary_size());
  column.codes.visit([&](auto codes) {
    for (std::size_t i = 0; i < sample.rows.size(); ++i) {
      weights[codes[sample.rows[i]]] += sample.weights[i];
    }
  });
  const auto stops =
      column.is_numeric() ? numeric_stops(column, weights, axis) : nominal_stops(weights, axis);

  std::vector<Level> level_of_code(weights.size());
  axis.levels.resize(std::min(stops.size(), most_levels));
  for (std::size_t level = 0, first = 0; level < axis.levels.size(); ++level) {
    const std::size_t end = stops.size() * (level + 1) / axis.levels.size();
    axis.levels[level] = {stops[first].place, stops[end - 1].place};
    for (; first < end; ++first) level_of_code[stops[first].code] = static_cast<Level>(level);
  }
  return level_of_code;
}

}  // namespace

void Axis::locate(const Column& column, std::span<const Row> rows, double* out,
                  std::size_t stride) const {
  column.codes.visit([&](auto codes) {
    if (column.is_numeric()) {
      for (std::size_t i = 0; i < rows.size(); ++i) {
        const Code code = codes[rows[i]];
        out[i * stride] = *(code == missing_code ? &missing : &column.numbers[code]);
      }
    } else {
      for (std::size_t i = 0; i < rows.size(); ++i) {
        const Code code = codes[rows[i]];
        out[i * stride] = code < places.size() ? places[code] : unseen_place;
      }
    }
  });
}

Levels make_levels(const Communicator& comm, const Table& table, const RowsByClass& sample) {
  const std::size_t features = table.features.size();
  const Run part = part_on_node(comm, sample.rows.size());
  Levels levels{.axes = std::vector<Axis>(features)};
  levels.cells = fill_on_node<Level>(comm, sample.rows.size() * features, [&](auto cells) {
    for (std::size_t feature = 0; feature < features; ++feature) {
      const auto level_of_code = lay_out(table.features[feature], sample, levels.axes[feature]);
      table.features[feature].codes.visit([&](auto codes) {
        for (std::size_t i = part.first; i < part.end(); ++i) {
          cells[i * features + feature] = level_of_code[codes[sample.rows[i]]];
        }
      });
    }
  });
  return levels;
}

}  // namespace leanset::forest
