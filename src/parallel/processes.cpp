#include "parallel/processes.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <climits>
#include <cstdlib>
#include <map>
#include <new>
#include <numeric>
#include <optional>
#include <thread>

#include "base/assert.hpp"
#include "leanset/mpi.hpp"
#include "parallel/mapping.hpp"
#include "parallel/message.hpp"
#include "parallel/state.hpp"

// Ranks as MPI processes. A collective has three steps: the ranks learn the lengths, make room, and
// move the data with one of MPI's own collectives. Making room may throw, so there is an error
// check before the first step and another before the third, and nothing throws between a check and
// the blocking calls that follow it. MPI's counts are ints, so long messages travel in pieces.
//
// No call to MPI has its result checked: a failed call ends the job with MPI's own message.

namespace leanset {
namespace {

using namespace std::chrono_literals;
using Bytes = Communicator::Bytes;
using Clock = std::chrono::steady_clock;

/// The part of `whole` that falls in `window`. It may be empty.
Run overlap(Run whole, Run window) {
  const std::uint64_t first = std::clamp(window.first, whole.first, whole.end());
  return {first, std::clamp(window.end(), first, whole.end()) - first};
}

/// Calls `use(Run)` on stretches of at most `piece` items.
void in_pieces(std::uint64_t items, std::uint64_t piece, auto use) {
  for (std::uint64_t first = 0; first < items; first += piece) {
    use(Run{first, std::min(piece, items - first)});
  }
}

/// One side of an MPI_Alltoallw. Its datatypes hold absolute addresses, so that messages need not
/// be packed into one buffer, as MPI_Alltoallv would have them.
class ScatteredBuffers {
 public:
  explicit ScatteredBuffers(int ranks) : counts(ranks), types(ranks, MPI_BYTE) {}

  void set(int rank, Bytes message, Run window) {
    const Run piece = overlap({0, message.size()}, window);
    if (piece.count == 0) return;
    MPI_Aint address = 0;
    MPI_Get_address(message.data() + piece.first, &address);
    MPI_Type_create_hindexed_block(1, static_cast<int>(piece.count), &address, MPI_BYTE,
                                   &types[rank]);
    MPI_Type_commit(&types[rank]);
    counts[rank] = 1;
  }

  void clear() {
    for (std::size_t rank = 0; rank < types.size(); ++rank) {
      if (std::exchange(counts[rank], 0) > 0) MPI_Type_free(&types[rank]);
      types[rank] = MPI_BYTE;
    }
  }

  std::vector<int> counts;
  std::vector<MPI_Datatype> types;
};

/// An exception in a form that can travel.
struct Failure {
  enum class Kind : std::uint8_t { error, usage, stopped };
  Kind kind = Kind::error;
  std::string message;

  auto fields() { return std::tie(kind, message); }

  [[noreturn]] void raise() const {
    if (kind == Kind::usage) throw UsageError(message);
    if (kind == Kind::stopped) throw Stopped(message);
    throw Error(message);
  }
};

Failure current_failure() {
  try {
    throw;
  } catch (const UsageError& error) {
    return {Failure::Kind::usage, error.unspelt_message()};
  } catch (const Stopped& error) {
    return {Failure::Kind::stopped, error.unspelt_message()};
  } catch (const Error& error) {
    return {.message = error.unspelt_message()};
  } catch (const std::bad_alloc&) {
    return {.message = "out of memory"};
  } catch (const std::exception& error) {
    return {.message = error.what()};
  } catch (...) {
    return {.message = "an exception of an unknown type"};
  }
}

Failure with_host(Failure failure, int rank) {
  if (failure.kind == Failure::Kind::stopped) return failure;
  std::array<char, HOST_NAME_MAX + 1> host{};
  gethostname(host.data(), host.size() - 1);
  failure.message += fmt::format(" (rank {} on {})", rank, host.data());
  return failure;
}

class ProcessRank final : public Communicator::State {
 public:
  using Place = Communicator::Place;

  ProcessRank(MPI_Comm comm, std::function<void(const Error&)> give_up)
      : give_up_(std::move(give_up)) {
    MPI_Comm_dup(comm, &comm_);
    MPI_Comm_set_errhandler(comm_, MPI_ERRORS_ARE_FATAL);
    MPI_Comm_rank(comm_, &rank);
    MPI_Comm_size(comm_, &size);
    is_one_process = size == 1;
    if (const char* bytes = std::getenv("LEANSET_MESSAGE_BYTES")) {
      piece_bytes_ = std::clamp<long long>(std::strtoll(bytes, nullptr, 10), 1, INT_MAX);
    }
    MPI_Bcast(&piece_bytes_, 1, MPI_UINT64_T, 0, comm_);
    find_hosts();
  }
  ProcessRank(const ProcessRank&) = delete;
  ProcessRank& operator=(const ProcessRank&) = delete;

  ~ProcessRank() override {
    int has_ended = 0;
    MPI_Finalized(&has_ended);
    if (has_ended == 0) MPI_Comm_free(&comm_);
  }

  void sum_each(std::span<std::int64_t> values) override {
    check_for_errors();
    const std::uint64_t in_piece = std::max<std::uint64_t>(1, piece_bytes_ / sizeof(std::int64_t));
    in_pieces(values.size(), in_piece, [&](Run piece) {
      MPI_Allreduce(MPI_IN_PLACE, &values[piece.first], static_cast<int>(piece.count), MPI_INT64_T,
                    MPI_SUM, comm_);
    });
  }

  void broadcast(Bytes own, int from, const Place& place) override {
    std::uint64_t length = own.size();
    check_for_errors();
    MPI_Bcast(&length, 1, MPI_UINT64_T, from, comm_);
    // MPI only reads the sender's buffer.
    std::byte* const data = rank == from ? const_cast<std::byte*>(own.data()) : place(from, length);
    check_for_errors();
    in_pieces(length, piece_bytes_, [&](Run piece) {
      MPI_Bcast(data + piece.first, static_cast<int>(piece.count), MPI_BYTE, from, comm_);
    });
  }

  /// The messages are laid end to end, and pass through a window that is small enough to keep.
  void gather(Bytes own, bool to_all, const Place& place) override {
    constexpr std::uint64_t widest_window = 8 << 20;
    const bool receives = to_all || rank == 0;
    std::vector<std::uint64_t> lengths(size, own.size());
    check_for_errors();
    MPI_Allgather(MPI_IN_PLACE, 1, MPI_UINT64_T, lengths.data(), 1, MPI_UINT64_T, comm_);
    if (!to_all) lengths.front() = 0;

    std::vector<Run> messages(size);
    std::vector<std::byte*> places(size);
    for (int from = 0; from < size; ++from) {
      messages[from] = {from == 0 ? 0 : messages[from - 1].end(), lengths[from]};
      if (receives && from != rank) places[from] = place(from, lengths[from]);
    }
    const std::uint64_t width = std::min({messages.back().end(), piece_bytes_, widest_window});
    const auto buffer = std::make_unique_for_overwrite<std::byte[]>(receives ? width : 0);
    std::vector<int> counts(size);
    std::vector<int> offsets(size);
    check_for_errors();

    in_pieces(messages.back().end(), width, [&](Run window) {
      const auto done = [&](int from) {
        return overlap(messages[from], window).first - messages[from].first;
      };
      for (int from = 0; from < size; ++from) {
        counts[from] = static_cast<int>(overlap(messages[from], window).count);
      }
      std::exclusive_scan(counts.begin(), counts.end(), offsets.begin(), 0);
      if (to_all) {
        MPI_Allgatherv(own.data() + done(rank), counts[rank], MPI_BYTE, buffer.get(), counts.data(),
                       offsets.data(), MPI_BYTE, comm_);
      } else {
        MPI_Gatherv(own.data() + done(rank), counts[rank], MPI_BYTE, buffer.get(), counts.data(),
                    offsets.data(), MPI_BYTE, 0, comm_);
      }
      for (int from = 0; from < size; ++from) {
        if (places[from] == nullptr) continue;
        std::copy_n(buffer.get() + offsets[from], counts[from], places[from] + done(from));
      }
    });
  }

  void exchange(std::span<const Bytes> outgoing, const Place& place) override {
    // With its length, each rank says how long its longest is, so that all count the same pieces.
    struct Lengths {
      std::uint64_t message;
      std::uint64_t longest;
    };
    std::uint64_t longest = std::ranges::max(outgoing, {}, &Bytes::size).size();
    std::vector<Lengths> sent(size);
    std::vector<Lengths> received(size);
    for (int to = 0; to < size; ++to) sent[to] = {outgoing[to].size(), longest};
    check_for_errors();
    MPI_Alltoall(sent.data(), 2, MPI_UINT64_T, received.data(), 2, MPI_UINT64_T, comm_);

    std::vector<Bytes> incoming(size);
    for (int from = 0; from < size; ++from) {
      const std::uint64_t length = received[from].message;
      if (from != rank) incoming[from] = {place(from, length), length};
      longest = std::max(longest, received[from].longest);
    }
    ScatteredBuffers sending(size);
    ScatteredBuffers receiving(size);
    const std::vector<int> no_offsets(size);
    check_for_errors();

    in_pieces(longest, piece_bytes_, [&](Run window) {
      for (int peer = 0; peer < size; ++peer) {
        if (peer != rank) sending.set(peer, outgoing[peer], window);
        receiving.set(peer, incoming[peer], window);
      }
      MPI_Alltoallw(MPI_BOTTOM, sending.counts.data(), no_offsets.data(), sending.types.data(),
                    MPI_BOTTOM, receiving.counts.data(), no_offsets.data(), receiving.types.data(),
                    comm_);
      sending.clear();
      receiving.clear();
    });
  }

  /// Every rank calls it once it has unwound, with its own failure if it has one. Returns that of
  /// the lowest rank.
  Failure agree_on_failure(const std::optional<Failure>& own) {
    if (own) {
      // Lower ranks give up sooner, so that only one of them speaks.
      overdue_ = {with_host(*own, rank), Clock::now() + 3000ms + 4000ms * rank / size};
      report(Condition::failed);
    }
    const auto [lowest, all_failed] = minima(std::array{own ? rank : size, own ? 1 : 0});
    overdue_.reset();
    LEANSET_ASSERT(lowest < size);

    Message message;
    if (own) message = to_message(all_failed == 1 ? *own : with_host(*own, rank));
    int length = static_cast<int>(message.size());
    MPI_Bcast(&length, 1, MPI_INT, lowest, comm_);
    message.resize(length);
    MPI_Bcast(message.data(), length, MPI_BYTE, lowest, comm_);
    return from_message<Failure>(message);
  }

 private:
  struct Overdue {
    Failure failure;
    Clock::time_point deadline;
  };

  Condition worst_condition(Condition own) override {
    return static_cast<Condition>(-minima(std::array{-static_cast<int>(own)}).front());
  }

  /// Over all ranks. This is where ranks wait for each other. MPI would spin, so a long wait sleeps
  /// between polls, to leave the core to those that work.
  template <std::size_t count>
  std::array<int, count> minima(std::array<int, count> values) {
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Iallreduce(MPI_IN_PLACE, values.data(), count, MPI_INT, MPI_MIN, comm_, &request);
    const auto has_ended = [&] {
      int ended = 0;
      MPI_Test(&request, &ended, MPI_STATUS_IGNORE);
      return ended != 0;
    };
    if (has_ended()) return values;
    const double cpu_start = thread_seconds();
    for (const auto spin_end = Clock::now() + 1ms; !has_ended();) {
      if (Clock::now() > spin_end) std::this_thread::sleep_for(100us);
      give_up_if_overdue();
    }
    seconds_waiting += thread_seconds() - cpu_start;
    return values;
  }

  void give_up_if_overdue() {
    if (!give_up_ || !overdue_ || Clock::now() < overdue_->deadline) return;
    try {
      overdue_->failure.raise();
    } catch (const Error& error) {
      overdue_.reset();
      give_up_(error);
    }
  }

  /// Maps the counters of the host's first rank, and returns that rank. A rank that cannot reach
  /// them, as from a container of its own, shares no memory and counts as a host by itself.
  int join_host() {
    MPI_Comm same_host = MPI_COMM_NULL;
    MPI_Comm_split_type(comm_, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &same_host);
    int leader = rank;
    MPI_Bcast(&leader, 1, MPI_INT, 0, same_host);
    const MemoryFile file = leader == rank ? MemoryFile(sizeof(HostCounters)) : MemoryFile();
    MemoryFile::Address address = file.address();
    MPI_Bcast(&address, sizeof address, MPI_BYTE, 0, same_host);
    const std::shared_ptr<std::byte> memory =
        leader == rank ? file.map() : MemoryFile(address).map();
    MPI_Barrier(same_host);
    MPI_Comm_free(&same_host);
    counters = memory ? std::reinterpret_pointer_cast<HostCounters>(memory)
                      : std::make_shared<HostCounters>();
    return memory ? leader : rank;
  }

  void find_hosts() {
    const int leader = join_host();
    std::vector<int> leaders(size);
    MPI_Allgather(&leader, 1, MPI_INT, leaders.data(), 1, MPI_INT, comm_);
    std::map<int, std::vector<int>> ranks_by_leader;
    for (int peer = 0; peer < size; ++peer) ranks_by_leader[leaders[peer]].push_back(peer);
    hosts.clear();
    for (auto& [first, ranks] : ranks_by_leader) {
      if (first == leader) host = hosts.size();
      hosts.push_back(std::move(ranks));
    }
  }

  MPI_Comm comm_ = MPI_COMM_NULL;
  std::uint64_t piece_bytes_ = 1 << 30;
  std::function<void(const Error&)> give_up_;
  /// Set while this rank has failed, and waits for the others.
  std::optional<Overdue> overdue_;
};

}  // namespace

std::shared_ptr<const Communicator> adopt_ranks(MPI_Comm comm,
                                                std::function<void(const Error&)> give_up) {
  int has_started = 0;
  int has_ended = 0;
  MPI_Initialized(&has_started);
  MPI_Finalized(&has_ended);
  if (has_started == 0 || has_ended != 0) throw Error("cannot adopt ranks: MPI is not running");
  if (comm == MPI_COMM_NULL) throw Error("cannot adopt ranks: the communicator is null");
  return std::make_shared<Communicator>(std::make_shared<ProcessRank>(comm, std::move(give_up)));
}

void run_on_processes(const Communicator& comm, const std::function<bool()>& should_stop,
                      const std::function<void(const Communicator&)>& job) {
  LEANSET_ASSERT(!comm.is_one_process());
  auto& process = static_cast<ProcessRank&>(comm.state());
  // A rank that failed on its way here is in an outer call, and the others must unwind to that.
  comm.barrier();
  std::optional<Failure> failure;
  try {
    const ScopedShouldStop scope(process, should_stop);
    job(comm);
    if (process.report(Condition::working) == Condition::working) return;
  } catch (const PeerFailed&) {
    failure.reset();
  } catch (...) {
    failure = current_failure();
  }
  process.agree_on_failure(failure).raise();
}

}  // namespace leanset
