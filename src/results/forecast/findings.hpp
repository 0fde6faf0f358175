#pragma once

#include <cstddef>
#include <initializer_list>
#include <string>
#include <vector>

#include "leanset/forecast.hpp"

namespace leanset {

/// The one thing that a reader must know of a series. It joins its verdict and its standing.
enum class Finding {
  never_tested,
  not_in_training,
  unseen_attacks,
  absorbs_unseen_attacks,
  too_few_test_rows,
  too_few_examples,
  worse_later,
  falls,
  // With a target.
  reached,
  reached_but_not_later,
  reached_but_falls,
  likely_reached,
  too_close,
  needs_rows,
  may_never_reach,
  levels_off,
  // With none.
  too_noisy,
  gains,
  gains_little,
  no_rise_so_far,
  no_larger_size
};

/// A line of the short answer's table.
struct Line {
  std::size_t series;
  /// Null if the series has no target.
  const Need* need;
  Finding finding;
};

using Lines = std::vector<Line>;

/// A smaller gain is not worth more rows.
inline constexpr double worthwhile_gain = 0.01;

/// The classes by their present score, and then the averages.
std::vector<std::size_t> worst_first(const Analysis& analysis);

/// A line for each class and target, the worst class first. The averages that have a target follow,
/// and the macro average in any case. The lines point into the analysis.
Lines find_lines(const Analysis& analysis);

/// The lines with one of these findings. An average counts only if it has a target, or if there
/// are no classes.
Lines lines_with(const Points& points, Lines lines, std::initializer_list<Finding> findings);

/// For a sentence: "DoS", "the macro average", or "the model" if the points name no series.
std::string name_of(const Points& points, std::size_t series);
std::string names_of(const Points& points, const Lines& lines, std::size_t most = 3);

/// The test rows that the line's verdict needs, or NaN if it has enough.
double test_rows_wanted(const Forecast& forecast, const Line& line);

/// Whether the estimate at one of the sizes asked for is too doubtful to stand without its
/// interval.
bool is_rough(const Forecast& forecast, std::size_t size, std::size_t series);

/// A few words for the table.
std::string finding_text(const Analysis& analysis, const Line& line);

/// The score at the largest size asked for, less the present one.
double last_gain(const Forecast& forecast, std::size_t series);

}  // namespace leanset
