#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "leanset/array.hpp"
#include "parallel/communicator.hpp"
#include "parallel/threads.hpp"

// What every rank must see whole exists once a host. All ranks call these functions together;
// letting go of the memory is each rank's own affair.

namespace leanset {

/// Zeroed memory, aligned for any vector, of the length that the host's leader asks for.
struct HostBytes {
  std::shared_ptr<std::byte> memory;
  std::size_t length = 0;
};
HostBytes allocate_on_host(const Communicator& comm, std::size_t length);
HostBytes assemble_bytes(const Communicator& comm, std::span<const Run> runs,
                         Communicator::Bytes values, std::size_t value_size);

template <Plain T>
Array<T> as_array(const HostBytes& bytes) {
  return {bytes.memory, {reinterpret_cast<const T*>(bytes.memory.get()), bytes.length / sizeof(T)}};
}

/// `count` values that the host's ranks write together: each calls `fill(std::span<T>)`.
template <Plain T>
Array<T> fill_on_host(const Communicator& comm, std::size_t count, auto fill) {
  const HostBytes bytes = allocate_on_host(comm, count * sizeof(T));
  fill(std::span(reinterpret_cast<T*>(bytes.memory.get()), bytes.length / sizeof(T)));
  comm.barrier();
  return as_array<T>(bytes);
}

/// This rank's even, contiguous part of `count` items that its host works through.
Run part_on_host(const Communicator& comm, std::uint64_t count);

/// The host leader's values. What the other ranks pass is ignored.
template <Plain T>
Array<T> share_on_host(const Communicator& comm, Array<T> values) {
  if (comm.size() == 1) return values;
  if (comm.is_one_process()) return *share_among_threads(comm, std::move(values)).front();
  return fill_on_host<T>(comm, values.size(), [&](std::span<T> shared) {
    if (comm.is_host_leader()) std::copy(values.begin(), values.end(), shared.begin());
  });
}

/// All ranks' values in one array. Each rank's go, in order, to the positions in its `runs`.
template <Plain T>
Array<T> assemble(const Communicator& comm, std::span<const Run> runs, std::span<const T> values) {
  return as_array<T>(assemble_bytes(comm, runs, std::as_bytes(values), sizeof(T)));
}

/// Where `count` items fall when every rank's items are laid end to end in rank order.
Run run_in_rank_order(const Communicator& comm, std::uint64_t count);

/// All ranks' values, end to end in rank order.
template <Plain T>
Array<T> concatenate(const Communicator& comm, std::span<const T> values) {
  const Run run = run_in_rank_order(comm, values.size());
  return assemble(comm, std::span(&run, 1), values);
}

}  // namespace leanset
