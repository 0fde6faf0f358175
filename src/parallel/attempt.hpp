#pragma once

#include <functional>
#include <optional>
#include <string>

#include "parallel/communicator.hpp"

namespace leanset {

/// Runs work that the job can do without. If it throws an Error on any rank, or runs out of memory,
/// all ranks unwind to here and get the lowest one's message. Anything else ends the job as usual,
/// a stop and a UsageError too. All ranks call it together.
std::optional<std::string> attempt(const Communicator& comm, const std::function<void()>& work);

}  // namespace leanset
