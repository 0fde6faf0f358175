#include "parallel/node_memory.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <new>
#include <numeric>

#include "leanset/error.hpp"
#include "parallel/state.hpp"

// Freeing an MPI shared window is collective, so a rank that unwinds from an error would hang in
// it. A mapping is each rank's own to drop. Its file has no name, so a killed run leaves nothing.

namespace leanset {
namespace {

struct Descriptor {
  int number = -1;
  ~Descriptor() {
    if (number >= 0) close(number);
  }
  /// 0 if it is not open.
  ino_t inode() const {
    struct stat status{};
    return fstat(number, &status) == 0 ? status.st_ino : 0;
  }
};

constexpr std::size_t huge_page = 2 << 20;

/// It starts at a huge page, or none of its pages could be one.
NodeBytes map(std::size_t length, int flags, int descriptor) {
  if (length == 0) return {};
  const std::size_t reserved = length + huge_page;
  void* const room = mmap(nullptr, reserved, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (room == MAP_FAILED) throw std::bad_alloc();
  const std::size_t gap = -reinterpret_cast<std::uintptr_t>(room) % huge_page;
  const std::shared_ptr<std::byte> memory(static_cast<std::byte*>(room) + gap,
                                          [=](std::byte*) { munmap(room, reserved); });
  if (mmap(memory.get(), length, PROT_READ | PROT_WRITE, flags | MAP_FIXED, descriptor, 0) ==
      MAP_FAILED) {
    throw std::bad_alloc();
  }
  return {memory, length};
}

/// Small shared pages cost more to fault in and free than the data costs to compute. Linux gathers
/// a range that has one page into a huge one since 6.1, and before that refuses, to no harm.
void ask_for_huge_pages(const Communicator& comm, const NodeBytes& bytes) {
  constexpr int collapse = 25;  // MADV_COLLAPSE, which glibc names only since 2.37
  const Run part = part_on_node(comm, bytes.length / huge_page);
  for (std::size_t page = part.first; page < part.end(); ++page) {
    bytes.memory.get()[page * huge_page] = {};
    madvise(bytes.memory.get() + page * huge_page, huge_page, collapse);
  }
}

NodeBytes allocate_alone(std::size_t length) {
  if (length >= huge_page) {
    NodeBytes bytes = map(length, MAP_PRIVATE | MAP_ANONYMOUS, -1);
    madvise(bytes.memory.get(), length, MADV_HUGEPAGE);
    return bytes;
  }
  // A small mapping's system calls and faults cost more than clearing the heap's bytes does.
  constexpr std::align_val_t any_vector{256};
  return {{new (any_vector) std::byte[length](),
           [](std::byte* start) { operator delete[](start, any_vector); }},
          length};
}

}  // namespace

NodeBytes allocate_on_node(const Communicator& comm, std::size_t length) {
  if (comm.size() == 1) return allocate_alone(length);

  struct Offer {
    std::size_t length;
    pid_t process;
    int descriptor;
    ino_t inode;
  };
  Descriptor file;
  if (comm.is_node_leader()) {
    file.number = memfd_create("leanset", MFD_CLOEXEC);
    if (file.number < 0 || ftruncate(file.number, static_cast<off_t>(length)) != 0) {
      throw Error(fmt::format("cannot make shared memory: {}", std::strerror(errno)));
    }
  }
  const Offer offer = comm.all_gather_one(
      Offer{length, getpid(), file.number, file.inode()})[comm.node_ranks().front()];
  if (!comm.is_node_leader()) {
    const std::string path = fmt::format("/proc/{}/fd/{}", offer.process, offer.descriptor);
    file.number = open(path.c_str(), O_RDWR | O_CLOEXEC);
    if (file.number < 0) {
      throw Error(fmt::format("cannot share memory through {}: {}", path, std::strerror(errno)));
    }
    // Ranks in separate containers number their processes separately, and the path leads elsewhere.
    if (file.inode() != offer.inode) {
      throw Error("cannot share memory: the ranks of a host must be in one PID namespace");
    }
  }
  NodeBytes bytes = map(offer.length, MAP_SHARED, file.number);
  ask_for_huge_pages(comm, bytes);
  comm.barrier();
  return bytes;
}

NodeBytes assemble_bytes(const Communicator& comm, std::span<const Run> runs,
                         Communicator::Bytes values, std::size_t value_size) {
  NodeBytes whole = allocate_on_node(comm, comm.sum(static_cast<std::int64_t>(values.size())));
  const auto place = [&](std::span<const Run> places, const std::byte* next) {
    for (const Run& run : places) {
      std::copy_n(next, run.count * value_size, whole.memory.get() + run.first * value_size);
      next += run.count * value_size;
    }
  };
  place(runs, values.data());

  const Communicator::State& state = comm.state();
  if (state.nodes.size() > 1) {
    // One rank on each other node writes this rank's values there.
    std::vector<std::span<const Run>> runs_out(comm.size());
    std::vector<Communicator::Bytes> values_out(comm.size());
    for (const std::vector<int>& node : state.nodes) {
      if (&node == &comm.node_ranks()) continue;
      const int deputy = node[comm.rank() % node.size()];
      runs_out[deputy] = runs;
      values_out[deputy] = values;
    }
    const auto runs_in = comm.all_to_all(runs_out);
    const auto values_in = comm.all_to_all(values_out);
    for (int from = 0; from < comm.size(); ++from) place(runs_in[from], values_in[from].data());
  }
  comm.barrier();
  return whole;
}

Run part_on_node(const Communicator& comm, std::uint64_t count) {
  const std::vector<int>& node = comm.node_ranks();
  return even_part(count, std::ranges::find(node, comm.rank()) - node.begin(), node.size());
}

Run run_in_rank_order(const Communicator& comm, std::uint64_t count) {
  const std::vector<std::uint64_t> counts = comm.all_gather_one(count);
  return {std::accumulate(counts.begin(), counts.begin() + comm.rank(), std::uint64_t{0}), count};
}

}  // namespace leanset
