#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <tuple>
#include <vector>

#include "parallel/communicator.hpp"

// A value that travels between ranks is Plain, a vector or string of such values, or a struct that
// lists its members for this purpose:
//
//     auto fields() { return std::tie(cuts, logs); }

namespace leanset {

using Message = std::vector<std::byte>;

/// Calls `use(std::span<std::byte>)` on each stretch of the value's bytes, in order. A container's
/// length comes before its contents, and `use` may change it.
template <class T>
void visit_bytes(T& value, auto& use) {
  if constexpr (Plain<T>) {
    use(std::as_writable_bytes(std::span(&value, 1)));
  } else if constexpr (requires { value.fields(); }) {
    std::apply([&](auto&... field) { (visit_bytes(field, use), ...); }, value.fields());
  } else {
    std::size_t length = value.size();
    visit_bytes(length, use);
    value.resize(length);
    if constexpr (Plain<typename T::value_type>) {
      use(std::as_writable_bytes(std::span(value)));
    } else {
      for (auto& element : value) visit_bytes(element, use);
    }
  }
}

/// It is not inlined, since GCC 12 would then report an overflow that cannot happen.
[[gnu::noinline]] inline void append_bytes(Message& message, std::span<const std::byte> bytes) {
  message.insert(message.end(), bytes.begin(), bytes.end());
}

template <class T>
Message to_message(T value) {
  Message message;
  auto append = [&](std::span<std::byte> bytes) { append_bytes(message, bytes); };
  visit_bytes(value, append);
  return message;
}

template <class T>
T from_message(std::span<const std::byte> message) {
  T value{};
  auto take = [&](std::span<std::byte> bytes) {
    std::ranges::copy(message.first(bytes.size()), bytes.begin());
    message = message.subspan(bytes.size());
  };
  visit_bytes(value, take);
  return value;
}

}  // namespace leanset
