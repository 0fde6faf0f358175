#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "fit/collect.hpp"
#include "fit/forecaster.hpp"
#include "fit/points.hpp"
#include "leanset/forecast.hpp"

namespace leanset {

/// On fewer test rows, a class gets no verdict whatever it scores.
inline constexpr double fewest_rows_for_a_verdict = 20;

inline constexpr Standing unknown_standing{undefined, undefined, undefined, undefined,
                                           undefined, false,     undefined};

/// The standard error of the means near a place: from their repeats, or else from the steps between
/// them. NaN for a single measurement.
double noise_near(std::span<const Point> known, std::size_t place);

/// Whether the last mean is clearly above an earlier one, back to about a sixteenth of its size.
bool has_risen_lately(std::span<const Point> known);

/// Whether attacks that training lacks take much of a series' score.
bool suffers_from_unseen(const Standing& standing);

/// One for each series.
std::vector<Standing> find_standings(const Points& points, const Forecaster& forecaster);

}  // namespace leanset
