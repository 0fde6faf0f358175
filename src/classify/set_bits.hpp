#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

namespace leanset {

/// Calls `use(position)` for each bit that is set, in rising order.
void for_each_set_bit(std::span<const std::uint64_t> words, auto use) {
  for (std::size_t word = 0; word < words.size(); ++word) {
    for (std::uint64_t bits = words[word]; bits != 0; bits &= bits - 1) {
      use(word * 64 + std::countr_zero(bits));
    }
  }
}

}  // namespace leanset
