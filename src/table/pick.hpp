#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "leanset/table.hpp"

namespace leanset {

/// The values at these rows.
template <class Values>
auto pick(const Values& values, std::span<const Row> rows) {
  std::vector<typename Values::value_type> picked(rows.size());
  std::ranges::transform(rows, picked.begin(),
                         [from = values.data()](Row row) { return from[row]; });
  return picked;
}

}  // namespace leanset
