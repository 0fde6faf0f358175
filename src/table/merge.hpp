#pragma once

#include <algorithm>
#include <functional>
#include <iterator>
#include <vector>

namespace leanset {

/// Sorted lists as one, merged in pairs so that the cost grows as the logarithm of their number.
template <class T, class Less = std::less<>>
std::vector<T> merge_sorted(std::vector<std::vector<T>> lists, Less less = {}) {
  for (std::size_t gap = 1; gap < lists.size(); gap *= 2) {
    for (std::size_t left = 0; left + gap < lists.size(); left += 2 * gap) {
      const std::vector<T> first = std::move(lists[left]);
      const std::vector<T> second = std::move(lists[left + gap]);
      lists[left] = std::vector<T>(first.size() + second.size());
      std::merge(first.begin(), first.end(), second.begin(), second.end(), lists[left].begin(),
                 less);
    }
  }
  return std::move(lists.front());
}

}  // namespace leanset
