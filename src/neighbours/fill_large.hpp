#pragma once

#include <sys/mman.h>

#include "leanset/parallel/node_memory.hpp"

namespace leanset {

/// `fill_on_node`, in huge pages if there are any. Searches jump all over an index, and faulting
/// small pages in is a third of building it.
template <Plain T>
Array<T> fill_large(const Communicator& comm, std::size_t count, auto fill) {
  return fill_on_node<T>(comm, count, [&](std::span<T> values) {
    constexpr std::size_t huge_page = 2 << 20;
    if (values.size_bytes() >= huge_page)
      madvise(values.data(), values.size_bytes(), MADV_HUGEPAGE);
    fill(values);
  });
}

}  // namespace leanset
