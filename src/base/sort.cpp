#include "base/sort.hpp"

#include <hwy/contrib/sort/vqsort.h>

namespace leanset {
namespace {

template <class Key>
void sort_rising(std::span<Key> keys) {
  thread_local const hwy::Sorter sorter;
  if (keys.size() > 1) sorter(keys.data(), keys.size(), hwy::SortAscending());
}

}  // namespace

void sort_keys(std::span<std::uint32_t> keys) {
  sort_rising(keys);
}
void sort_keys(std::span<std::uint64_t> keys) {
  sort_rising(keys);
}

}  // namespace leanset
