#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "leanset/table.hpp"

namespace leanset::forest {

struct ClassRun {
  std::uint32_t count;
  ClassId label;
};

/// The rows of a bootstrap that reach a node, class after class.
struct NodeRows {
  std::span<Row> rows;
  std::span<ClassRun> runs;
};

}  // namespace leanset::forest
