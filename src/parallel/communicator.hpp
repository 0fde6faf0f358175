#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

namespace leanset {

template <class T>
concept Plain = std::is_trivially_copyable_v<T>;

/// A stretch of positions in something that is split among ranks.
struct Run {
  std::uint64_t first = 0;
  std::uint64_t count = 0;
  std::uint64_t end() const { return first + count; }
};

/// The ranks that work together, which are MPI processes or the threads of one process. Every rank
/// makes the same calls in the same order, and a message may have any length. Each call first
/// learns whether a rank has failed or has been asked to stop, and if so throws on all of them, so
/// no call site handles another rank's errors (see run_on_ranks).
class Communicator {
 public:
  using Bytes = std::span<const std::byte>;
  /// Says where to put the message of a rank, given its length.
  using Place = std::function<std::byte*(int from, std::size_t length)>;
  struct State;

  /// This thread alone. It needs no MPI.
  Communicator();
  explicit Communicator(std::shared_ptr<State> state);

  int rank() const;
  int size() const;
  bool is_root() const { return rank() == 0; }
  /// The ranks that share memory with this one, in rising order. The first is their leader.
  const std::vector<int>& host_ranks() const;
  bool is_host_leader() const { return host_ranks().front() == rank(); }
  /// This rank's even, contiguous part of `count` items.
  Run part_of(std::uint64_t count) const;
  /// Whether the ranks are all in this process, so that they can share any object.
  bool is_one_process() const;
  State& state() const { return *state_; }

  void barrier() const;
  /// Adds up, element by element, on every rank. Integers, so the order does not matter.
  void sum_each(std::span<std::int64_t> values) const;
  std::int64_t sum(std::int64_t value) const;

  /// Sends outgoing[r] to rank r, and returns what each rank sent here.
  template <Plain T>
  std::vector<std::vector<T>> all_to_all(const std::vector<std::span<const T>>& outgoing) const {
    std::vector<Bytes> bytes;
    bytes.reserve(outgoing.size());
    for (const auto part : outgoing) bytes.push_back(std::as_bytes(part));
    std::vector<std::vector<T>> incoming(size());
    exchange(bytes, place_in(incoming));
    return incoming;
  }
  template <Plain T>
  std::vector<std::vector<T>> all_to_all(const std::vector<std::vector<T>>& outgoing) const {
    return all_to_all(std::vector<std::span<const T>>(outgoing.begin(), outgoing.end()));
  }

  /// Each rank's values, on every rank.
  template <class Values, Plain T = typename Values::value_type>
  std::vector<std::vector<T>> all_gather(const Values& values) const {
    std::vector<std::vector<T>> incoming(size());
    gather_bytes(std::as_bytes(std::span<const T>(values)), Receivers::all, place_in(incoming));
    return incoming;
  }
  std::vector<std::vector<std::string>> all_gather(const std::vector<std::string>& texts) const;
  template <Plain T>
  std::vector<T> all_gather_one(const T& value) const {
    std::vector<T> values(size(), value);
    gather_bytes(std::as_bytes(std::span(&value, 1)), Receivers::all, [&](int from, std::size_t) {
      return reinterpret_cast<std::byte*>(values.data() + from);
    });
    return values;
  }

  /// Each rank's values on the root; empty parts elsewhere.
  template <class Values, Plain T = typename Values::value_type>
  std::vector<std::vector<T>> gather(const Values& values) const {
    std::vector<std::vector<T>> incoming(size());
    gather_bytes(std::as_bytes(std::span<const T>(values)), Receivers::root, place_in(incoming));
    return incoming;
  }

  /// The values of rank `from`, on every rank.
  template <class Values, Plain T = typename Values::value_type>
  std::vector<T> broadcast(const Values& values, int from = 0) const {
    std::vector<T> incoming;
    broadcast_bytes(std::as_bytes(std::span<const T>(values)), from,
                    [&](int, std::size_t length) { return resized(incoming, length); });
    return incoming;
  }

  /// The untyped all-to-all, for a caller that has its own buffers.
  void exchange(std::span<const Bytes> outgoing, const Place& place) const;

 private:
  enum class Receivers { root, all };

  template <class T>
  static std::byte* resized(std::vector<T>& values, std::size_t bytes) {
    values.resize(bytes / sizeof(T));
    return reinterpret_cast<std::byte*>(values.data());
  }
  template <class T>
  static Place place_in(std::vector<std::vector<T>>& incoming) {
    return [&incoming](int from, std::size_t length) { return resized(incoming[from], length); };
  }

  void gather_bytes(Bytes own, Receivers receivers, const Place& place) const;
  void broadcast_bytes(Bytes own, int from, const Place& place) const;

  std::shared_ptr<State> state_;
};

}  // namespace leanset
