#pragma once

#include <cstddef>
#include <vector>

namespace leanset {

/// The parts end to end, as when each rank has sent one.
template <class T>
std::vector<T> joined(const std::vector<std::vector<T>>& parts) {
  std::size_t count = 0;
  for (const std::vector<T>& part : parts) count += part.size();
  std::vector<T> all;
  all.reserve(count);
  for (const std::vector<T>& part : parts) all.insert(all.end(), part.begin(), part.end());
  return all;
}

}  // namespace leanset
