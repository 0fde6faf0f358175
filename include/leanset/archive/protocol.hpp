#pragma once

#include <string>

#include "leanset/archive/layout.hpp"

namespace leanset {

/// How a curve's trials were trained and tested: the values of the options of these names.
struct Protocol {
  std::string holdout;
  std::string order_by;
  std::string group_by;
  std::string sampling;
  std::string rebalance;
  std::string discretize;
};

void lay_out(const ArchiveLayout& root, Protocol& protocol);

}  // namespace leanset
