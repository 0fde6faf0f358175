#pragma once

#include <optional>
#include <string_view>

namespace leanset {

/// Seconds since 1970, in each reading that gives a valid date. They differ for 01/02/2017.
struct Moment {
  std::optional<double> day_first;
  std::optional<double> month_first;
};

/// A date (2017-07-03, 3/7/2017, 3 Jul 2017, Jul 3, 2017), a time of day (13:05, 1:05:09.25 PM,
/// 13:05:09+02:00), or both.
std::optional<Moment> parse_moment(std::string_view text);

}  // namespace leanset
