#pragma once

#include <optional>
#include <string>

namespace leanset {

/// The cores that this process may keep busy, by its affinity mask and its control groups.
int allowed_cores();

/// The least CPU quota of this process's control groups and those above them, rounded up to whole
/// cores. The files under `system_root` stand for those under "/".
std::optional<int> cpu_quota(const std::string& system_root = "");

}  // namespace leanset
