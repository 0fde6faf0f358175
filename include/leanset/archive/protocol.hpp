#pragma once

#include <array>
#include <string>
#include <string_view>

#include "leanset/curve/measure.hpp"

namespace leanset {

/// How a curve's trials were trained and tested. A text is empty if its option was not in use.
struct Protocol {
  std::string holdout;
  std::string order_by;
  std::string group_by;
  Sampling sampling = Sampling::random;
  Rebalance rebalance = Rebalance::none;
  bool cuts_from_whole_table = false;
};

/// For `cuts_from_whole_table`.
inline constexpr std::array<std::string_view, 2> cut_source_names{"sample", "whole"};

}  // namespace leanset
