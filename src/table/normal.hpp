#pragma once

#include <numeric>
#include <span>

#include "leanset/table.hpp"

namespace leanset {

/// The sum of the normal classes' counts. `owner` is a Table, or a result that has its classes.
Weight sum_of_normal(const auto& owner, std::span<const Weight> by_class) {
  return std::reduce(by_class.begin(), by_class.begin() + owner.normal_classes());
}

}  // namespace leanset
