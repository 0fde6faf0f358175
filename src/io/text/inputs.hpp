#pragma once

#include <string>
#include <vector>

#include "parallel/communicator.hpp"

namespace leanset::io {

/// The paths, with each folder replaced by the files in it, in the order of their names.
std::vector<std::string> list_inputs(const Communicator& comm,
                                     const std::vector<std::string>& paths);

}  // namespace leanset::io
