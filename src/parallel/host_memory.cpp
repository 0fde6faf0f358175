#include "parallel/host_memory.hpp"

#include <fmt/format.h>
#include <sys/mman.h>

#include <numeric>

#include "leanset/error.hpp"
#include "parallel/mapping.hpp"
#include "parallel/state.hpp"

namespace leanset {
namespace {

/// Small shared pages cost more to fault in and free than the data costs to compute. Linux gathers
/// a range that has one page into a huge one since 6.1, and before that refuses, to no harm.
void ask_for_huge_pages(const Communicator& comm, const HostBytes& bytes) {
  constexpr int collapse = 25;  // MADV_COLLAPSE, which glibc names only since 2.37
  const Run part = part_on_host(comm, bytes.length / huge_page);
  for (std::size_t page = part.first; page < part.end(); ++page) {
    bytes.memory.get()[page * huge_page] = {};
    madvise(bytes.memory.get() + page * huge_page, huge_page, collapse);
  }
}

HostBytes allocate_among_processes(const Communicator& comm, std::size_t length) {
  const MemoryFile file = comm.is_host_leader() ? MemoryFile(length) : MemoryFile();
  const MemoryFile::Address address =
      comm.all_gather_one(file.address())[comm.host_ranks().front()];
  const HostBytes bytes{comm.is_host_leader() ? file.map() : MemoryFile(address).map(),
                        address.length};
  if (!bytes.memory && bytes.length > 0) {
    throw Error(fmt::format("cannot open the shared memory of process {}", address.process));
  }
  ask_for_huge_pages(comm, bytes);
  comm.barrier();
  return bytes;
}

}  // namespace

HostBytes allocate_on_host(const Communicator& comm, std::size_t length) {
  if (comm.size() == 1) return {allocate_zeroed(length), length};
  if (!comm.is_one_process()) return allocate_among_processes(comm, length);
  const HostBytes own = comm.is_root() ? HostBytes{allocate_zeroed(length), length} : HostBytes();
  return *share_among_threads(comm, own).front();
}

HostBytes assemble_bytes(const Communicator& comm, std::span<const Run> runs,
                         Communicator::Bytes values, std::size_t value_size) {
  HostBytes whole = allocate_on_host(comm, comm.sum(static_cast<std::int64_t>(values.size())));
  const auto place = [&](std::span<const Run> places, const std::byte* next) {
    for (const Run& run : places) {
      std::copy_n(next, run.count * value_size, whole.memory.get() + run.first * value_size);
      next += run.count * value_size;
    }
  };
  place(runs, values.data());

  const Communicator::State& state = comm.state();
  if (state.hosts.size() > 1) {
    // One rank on each other host writes this rank's values there.
    std::vector<std::span<const Run>> runs_out(comm.size());
    std::vector<Communicator::Bytes> values_out(comm.size());
    for (const std::vector<int>& host : state.hosts) {
      if (&host == &comm.host_ranks()) continue;
      const int receiver = host[comm.rank() % host.size()];
      runs_out[receiver] = runs;
      values_out[receiver] = values;
    }
    const auto runs_in = comm.all_to_all(runs_out);
    const auto values_in = comm.all_to_all(values_out);
    for (int from = 0; from < comm.size(); ++from) place(runs_in[from], values_in[from].data());
  }
  comm.barrier();
  return whole;
}

Run part_on_host(const Communicator& comm, std::uint64_t count) {
  const std::vector<int>& host = comm.host_ranks();
  return even_part(count, std::ranges::find(host, comm.rank()) - host.begin(), host.size());
}

Run run_in_rank_order(const Communicator& comm, std::uint64_t count) {
  const std::vector<std::uint64_t> counts = comm.all_gather_one(count);
  return {std::accumulate(counts.begin(), counts.begin() + comm.rank(), std::uint64_t{0}), count};
}

}  // namespace leanset
