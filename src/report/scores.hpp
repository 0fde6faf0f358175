#pragma once

#include <cstdint>
#include <string>

#include "leanset/fit/points.hpp"
#include "leanset/report/summary.hpp"

namespace leanset {

// Words and tables that the sections on curves, fits and forecasts share.

/// "6,298 rows", or "50 R2L rows" if that class is grown.
std::string size_in_words(const Points& points, double size);
/// "10%" or "2x" of the rows that the user has.
std::string relative_size(const Points& points, std::int64_t size);
/// "F-measure with naive-bayes", and the traffic mix if one was given.
std::string score_in_words(const Points& points);
/// A sentence that names the classes which the averages leave out. Empty if there are none.
std::string untested_text(const Points& points);

/// A row for each series: its class's rows, and its mean at a few sizes that end with the largest.
TextTable score_table(const Points& points);

}  // namespace leanset
