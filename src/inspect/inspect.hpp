#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "io/read.hpp"
#include "leanset/inspect.hpp"

namespace leanset {

/// The result is the same on every rank.
Inspection inspect(const Communicator& comm, const Data& data);

}  // namespace leanset
