#pragma once

#include "parallel/communicator.hpp"

namespace leanset {

inline const Communicator alone;

}  // namespace leanset
