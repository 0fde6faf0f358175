#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/random.hpp"
#include "leanset/table.hpp"

namespace leanset::io {

/// Remembers what each token stood for, so that a repeated one is not parsed again. Tokens have no
/// NUL, and are followed by padding. One of up to eight bytes is its own key.
class TokenTable {
 public:
  static constexpr std::size_t short_token = 8;

  struct Slot {
    std::uint64_t key = vacant;
    Code entry = 0;
    /// Of a long token: which of `long_tokens_` it is.
    std::uint32_t text = 0;
  };

  /// For the inner loop, which keeps it in registers. An insertion invalidates it.
  struct View {
    const Slot* slots;
    int shift;
    const Slot& home(std::uint64_t key) const { return slots[key * multiplier >> shift]; }
    /// The entry in a number's first slot, and whether it is that number's.
    std::pair<Code, bool> probe_number(auto number) const {
      const std::uint64_t key = key_of_number(number);
      const Slot& slot = home(key);
      return {slot.entry, (slot.key == key) & (key != vacant)};
    }
  };

  /// A long token gets a key that is in no slot: its low bits are zero, but not all.
  static std::uint64_t short_key(const char* token, std::size_t length) {
    static constexpr std::array<std::uint64_t, short_token + 2> masks = {
        0,          0xff,         0xffff,         0xffffff,
        0xffffffff, 0xffffffffff, 0xffffffffffff, 0xffffffffffffff,
        ~0ULL,      0xff0000};
    return load(token) & masks[std::min(length, short_token + 1)];
  }

  View view() const { return {slots_.data(), shift_}; }

  std::optional<Code> find(std::string_view token) const {
    const std::uint64_t key = key_of(token);
    for (std::size_t at = key * multiplier >> shift_;; at = (at + 1) & (slots_.size() - 1)) {
      const Slot& slot = slots_[at];
      if (slot.key == vacant) return std::nullopt;
      if (slot.key == key && (token.size() <= short_token || is_long_token(slot.text, token))) {
        return slot.entry;
      }
    }
  }

  void insert(std::string_view token, Code entry) {
    // A sparse table spares the inner loop a second probe; a large one must be denser to fit.
    ++count_;
    if (count_ * (count_ < 512 ? 4 : 2) > slots_.size()) grow();
    place({key_of(token), entry, static_cast<std::uint32_t>(long_ends_.size() - 1)});
    if (token.size() > short_token) long_ends_.push_back(long_tokens_.append(token).size());
  }

  /// A table may instead be keyed by the eight bytes of numbers of one type. They are scrambled,
  /// so that the one number whose key marks a vacant slot, and which is never found, is a rare one.
  std::optional<Code> find_number(auto number) const {
    return find(bytes_of(key_of_number(number)));
  }
  void insert_number(auto number, Code entry) {
    const std::uint64_t key = key_of_number(number);
    if (key != vacant) insert(bytes_of(key), entry);
  }

 private:
  static std::uint64_t key_of_number(auto number) {
    return scramble(std::bit_cast<std::uint64_t>(number));
  }
  static std::string_view bytes_of(const std::uint64_t& key) {
    return {reinterpret_cast<const char*>(&key), sizeof key};
  }

  // Neither can equal a short key, whose low byte is zero only if the token is empty. Every long
  // key has `long_mark`, and so differs from `vacant`.
  static constexpr std::uint64_t vacant = 0x100;
  static constexpr std::uint64_t long_mark = 0x200;
  static constexpr std::uint64_t multiplier = 0x9e3779b97f4a7c15;

  static std::uint64_t load(const char* bytes) {
    std::uint64_t word = 0;
    std::memcpy(&word, bytes, sizeof word);
    return word;
  }

  static std::uint64_t key_of(std::string_view token) {
    if (token.size() <= short_token) return short_key(token.data(), token.size());
    std::uint64_t hash = token.size();
    const auto mix = [&](std::size_t at) {
      hash = (hash ^ load(token.data() + at)) * multiplier;
      hash ^= hash >> 32;
    };
    for (std::size_t at = 0; at + 8 < token.size(); at += 8) mix(at);
    mix(token.size() - 8);
    return hash << 10 | long_mark;
  }

  // Most tokens take two or three words, for which a call of memcmp costs more than the comparison.
  bool is_long_token(std::size_t index, std::string_view token) const {
    const std::size_t size = token.size();
    if (long_ends_[index + 1] - long_ends_[index] != size) return false;
    const char* const kept = long_tokens_.data() + long_ends_[index];
    for (std::size_t at = 0; at + 8 < size; at += 8) {
      if (load(kept + at) != load(token.data() + at)) return false;
    }
    return load(kept + size - 8) == load(token.data() + size - 8);
  }

  void place(const Slot& slot) {
    std::size_t at = slot.key * multiplier >> shift_;
    while (slots_[at].key != vacant) at = (at + 1) & (slots_.size() - 1);
    slots_[at] = slot;
  }

  void grow() {
    std::vector<Slot> old(2 * slots_.size());
    old.swap(slots_);
    --shift_;
    for (const Slot& slot : old) {
      if (slot.key != vacant) place(slot);
    }
  }

  int shift_ = 64 - 5;
  std::vector<Slot> slots_ = std::vector<Slot>(1 << 5);
  std::size_t count_ = 0;
  std::string long_tokens_;
  std::vector<std::size_t> long_ends_ = {0};
};

}  // namespace leanset::io
