#pragma once

#include "parallel/communicator.hpp"

namespace leanset {

/// The ranks that this test program runs on.
const Communicator& world();

}  // namespace leanset
