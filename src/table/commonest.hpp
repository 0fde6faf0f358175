#pragma once

#include "leanset/table.hpp"

namespace leanset {

/// Judged from about a thousand rows at even intervals, so use it only to gain speed.
Code commonest_code(const Column& column);

}  // namespace leanset
