#pragma once

#include <algorithm>
#include <iterator>
#include <utility>
#include <vector>

#include "parallel/communicator.hpp"

namespace leanset::io {

template <class T>
void sort_distinct(std::vector<T>& values) {
  if (!std::ranges::is_sorted(values)) std::ranges::sort(values);
  values.erase(std::unique(values.begin(), values.end()), values.end());
}

/// All ranks' values, sorted and each once.
template <class T>
std::vector<T> distinct_over_ranks(const Communicator& comm, std::vector<T> values) {
  sort_distinct(values);
  if (comm.size() == 1) return values;
  std::vector<T> all;
  for (std::vector<T>& part : comm.all_gather(values)) {
    const auto middle =
        all.insert(all.end(), std::move_iterator(part.begin()), std::move_iterator(part.end()));
    std::inplace_merge(all.begin(), middle, all.end());
    all.erase(std::unique(all.begin(), all.end()), all.end());
  }
  return all;
}

}  // namespace leanset::io
