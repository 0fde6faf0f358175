#pragma once

#include <hwy/aligned_allocator.h>

#include <cstddef>
#include <new>

namespace leanset {

template <class T>
using Aligned = hwy::AlignedFreeUniquePtr<T[]>;

/// Uninitialised, and aligned for any vector.
template <class T>
Aligned<T> allocate_aligned(std::size_t count) {
  auto values = hwy::AllocateAligned<T>(count);
  if (!values) throw std::bad_alloc();
  return values;
}

}  // namespace leanset
