#pragma once

#include <algorithm>
#include <initializer_list>

#include "leanset/data.hpp"
#include "leanset/error.hpp"

namespace leanset {

/// Throws a UsageError if the inputs name standard input more than once.
inline void refuse_second_standard_input(std::initializer_list<const Input*> inputs) {
  std::ptrdiff_t readers = 0;
  for (const Input* input : inputs) readers += std::ranges::count(input->files, "-");
  if (readers > 1) throw UsageError("standard input, '-', can be read only once");
}

}  // namespace leanset
