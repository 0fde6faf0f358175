#include "parallel/cores.hpp"

#include <sched.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <fstream>
#include <thread>

namespace leanset {
namespace {

/// Version 2 has "QUOTA PERIOD" in one file, and version 1 has a file for each. With no limit, the
/// quota is "max" or -1.
std::optional<int> quota_of_group(const std::string& folder) {
  std::int64_t quota = 0;
  std::int64_t period = 0;
  if (!(std::ifstream(folder + "/cpu.max") >> quota >> period)) {
    std::ifstream(folder + "/cpu.cfs_quota_us") >> quota;
    std::ifstream(folder + "/cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0) return std::nullopt;
  return static_cast<int>(std::min<std::int64_t>((quota - 1) / period + 1, 1 << 20));
}

int cores_in_affinity_mask() {
  std::array<cpu_set_t, 16> mask{};  // One holds only 1,024 cores.
  if (sched_getaffinity(0, sizeof mask, mask.data()) != 0) {
    return static_cast<int>(std::max(1U, std::thread::hardware_concurrency()));
  }
  return CPU_COUNT_S(sizeof mask, mask.data());
}

}  // namespace

std::optional<int> cpu_quota(const std::string& system_root) {
  std::optional<int> least;
  // A line is "ID:CONTROLLERS:PATH", and version 2 lists no controllers.
  std::ifstream groups(system_root + "/proc/self/cgroup");
  for (std::string id, controllers, path; std::getline(groups, id, ':') &&
                                          std::getline(groups, controllers, ':') &&
                                          std::getline(groups, path);) {
    if (!controllers.empty() && ("," + controllers + ",").find(",cpu,") == path.npos) continue;
    const std::string mount =
        system_root + (controllers.empty() ? "/sys/fs/cgroup" : "/sys/fs/cgroup/cpu");
    // A container sees its own group at the top, whatever the path says.
    for (path += '/'; path.find('/') != path.npos;) {
      path.resize(path.rfind('/'));
      const std::optional<int> quota = quota_of_group(mount + path);
      if (quota && (!least || *quota < *least)) least = quota;
    }
  }
  return least;
}

int allowed_cores() {
  const int cores = cores_in_affinity_mask();
  return std::min(cores, cpu_quota().value_or(cores));
}

}  // namespace leanset
