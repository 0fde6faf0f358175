#pragma once

#include <algorithm>
#include <cstdint>

#include "leanset/table.hpp"

namespace leanset {

inline std::int64_t count_missing(const Column& column) {
  return column.codes.visit([](auto codes) { return std::ranges::count(codes, missing_code); });
}

}  // namespace leanset
