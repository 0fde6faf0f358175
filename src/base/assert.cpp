#include "base/assert.hpp"

#include <fmt/format.h>

#include <stdexcept>

namespace leanset {

void fail_assertion(const char* condition, const std::source_location& where) {
  throw std::logic_error(
      fmt::format("a fault in leanset: {} does not hold in {}", condition, where.function_name()));
}

}  // namespace leanset
