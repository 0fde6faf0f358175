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

struct Traffic {
  std::uint64_t bytes_sent = 0;
  double seconds_waiting = 0;
};

/// The ranks that work together. Every rank makes the same calls in the same order, and a message
/// may have any length. Each call first learns whether a rank has thrown, and if so throws too, so
/// an error on one rank needs no handling on the others (see Session).
class Communicator {
 public:
  using Bytes = std::span<const std::byte>;
  struct State;

  /// This process alone. It needs no MPI.
  Communicator();

  int rank() const;
  int size() const;
  bool is_root() const { return rank() == 0; }
  /// The ranks on this rank's host, in rising order. The first is the node's leader.
  const std::vector<int>& node_ranks() const;
  bool is_node_leader() const { return node_ranks().front() == rank(); }
  /// This rank's even, contiguous part of `count` items.
  Run part_of(std::uint64_t count) const;
  Traffic traffic() const;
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
    exchange(bytes, [&](int from, std::size_t length) {
      incoming[from].resize(length / sizeof(T));
      return reinterpret_cast<std::byte*>(incoming[from].data());
    });
    return incoming;
  }
  template <Plain T>
  std::vector<std::vector<T>> all_to_all(const std::vector<std::vector<T>>& outgoing) const {
    return all_to_all(std::vector<std::span<const T>>(outgoing.begin(), outgoing.end()));
  }

  /// Each rank's values, on every rank.
  template <class Values, Plain T = typename Values::value_type>
  std::vector<std::vector<T>> all_gather(const Values& values) const {
    return all_to_all(std::vector<std::span<const T>>(size(), values));
  }
  std::vector<std::vector<std::string>> all_gather(const std::vector<std::string>& texts) const;
  template <Plain T>
  std::vector<T> all_gather_one(const T& value) const {
    std::vector<T> values;
    for (const auto& part : all_gather(std::span(&value, 1))) values.push_back(part.front());
    return values;
  }

  /// Each rank's values on the root; empty parts elsewhere.
  template <class Values, Plain T = typename Values::value_type>
  std::vector<std::vector<T>> gather(const Values& values) const {
    std::vector<std::span<const T>> outgoing(size());
    outgoing.front() = values;
    return all_to_all(outgoing);
  }

  /// The values of rank `from`, on every rank.
  template <class Values, Plain T = typename Values::value_type>
  std::vector<T> broadcast(const Values& values, int from = 0) const {
    const auto sent = rank() == from ? std::span<const T>(values) : std::span<const T>();
    return std::move(all_gather(sent)[from]);
  }

  /// The untyped all-to-all under the others. `place(from, length)` says where a message goes.
  void exchange(std::span<const Bytes> outgoing,
                const std::function<std::byte*(int, std::size_t)>& place) const;

 private:
  std::shared_ptr<State> state_;
};

}  // namespace leanset
