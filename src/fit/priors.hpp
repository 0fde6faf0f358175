#pragma once

// What the forecast believes before it sees a curve. Slopes are in log-odds of the score for each
// unit of log size. docs/internals.md says what the values were chosen on. The learnt
// correction rests on them, so run bench/learn_forecast.py after a change.

namespace leanset::priors {

/// A class with this many training rows is halfway between rare and common.
inline constexpr double rare_rows = 15;
/// The variance of a class's repeats is about this times score (1 - score) / training rows.
inline constexpr double spread_to_rows = 0.45;
/// A series is half unsteady if the variance of its log-odds is this over its training rows.
inline constexpr double unsteady_spread = 10;

/// The link is padded below by a constant, above by a part of a test row, and at both ends by a
/// part of the standard error.
inline constexpr double zero_padding = 0.005;
inline constexpr double one_padding = 0.5;
inline constexpr double noise_padding = 0.5;
/// How far in log size variances are pooled, and how much of them is noise and not wandering.
inline constexpr double noise_reach = 0.3;
inline constexpr double noise_scale = 0.5;

/// The slope at the last size and its deviation, with what rarity and unsteadiness add.
inline constexpr double slope = 0.25;
inline constexpr double rare_slope = 0.2;
inline constexpr double unsteady_slope = 0.26;
inline constexpr double slope_deviation = 0.14;
inline constexpr double rare_slope_deviation = 0.2;

/// How much slopes differ between the classes of one curve, and between curves.
inline constexpr double class_deviation = 0.08;
inline constexpr double classifier_deviation = 0.4;
/// The slope that is added for each unit by which the other classes beat the usual score.
inline constexpr double catching_up = 0.3;
inline constexpr double usual_score = 0.8;

/// The likeliest decay, and the factor between its neighbours on the grid.
inline constexpr double decay = 0.3;
inline constexpr double decay_step = 6;
/// The same for the wanderings, as deviations, with what rarity adds as a share of them.
inline constexpr double level_wander = 0.14;
inline constexpr double slope_wander = 0.19;
inline constexpr double wander_step = 3.9;
inline constexpr double rare_wander = 1.2;
/// The prior density of a curve that follows a power law exactly, for each unit of its exponent.
inline constexpr double exact_law = 0.002;
/// The prior weight of a curve that is flat throughout.
inline constexpr double plateau = 0.05;

/// The deviation of a slope that no hypothesis foresees, with what rarity adds.
inline constexpr double drift = 0.035;
inline constexpr double rare_drift = 0.045;
/// What rarity adds instead if the class scores 0, as it may then begin at any size.
inline constexpr double zero_drift = 0.8;
/// With this many training rows, a class may yet reach a score of one half, whatever it has scored.
inline constexpr double untried_rows = 4;

/// The bounds of the decay that the learnt correction picks.
inline constexpr double least_decay = 0.05;
inline constexpr double most_decay = 1.25;

}  // namespace leanset::priors
