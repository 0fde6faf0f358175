#pragma once

#include <string_view>

#include "parallel/communicator.hpp"

namespace leanset {

/// For what each rank has read for itself. Throws, on the ranks whose `contents` differ from the
/// root's, an Error that says so of `source`. All ranks call it together.
void require_agreement(const Communicator& comm, std::string_view contents,
                       std::string_view source);

}  // namespace leanset
