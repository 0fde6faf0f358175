#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "fit/forecaster.hpp"
#include "fit/points.hpp"
#include "fit/standing.hpp"
#include "leanset/forecast.hpp"

namespace leanset {

/// A series that was measured at fewer sizes gets no forecast of its rows.
inline constexpr std::size_t fewest_sizes = 3;

struct Target {
  std::size_t series;
  double score;
};

/// Each item is SERIES=SCORE, or a score for every class that has no target of its own.
std::vector<Target> parse_targets(const std::vector<std::string>& items, const Points& points);

/// Whether a series has too few sizes, or its class too few training rows, to answer a target.
bool has_too_few_examples(std::span<const Point> known);

Need find_need(const Points& points, const Forecaster& forecaster, const Standing& standing,
               const Target& target);

/// Whether the series misses its target because of attacks that no training row has.
bool is_barred_by_unseen(const Need& need);

/// The place of the need that decides: the hardest verdict, and then the most rows.
std::size_t deciding_need(std::span<const Need> needs);

}  // namespace leanset
