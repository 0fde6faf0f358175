#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace leanset::io {

/// A string without its quotes and escapes. No cell may hold a NUL, so that becomes \x00, as Zeek
/// writes it. An escape that is not valid throws a simdjson_error.
std::string unescape_json(std::string_view quoted);

/// The keys that JSON lines have had, numbered in the order in which they were met. A log writes
/// its keys in one order, so each is looked for first among those that have followed the last one.
class JsonKeys {
 public:
  using Id = std::uint32_t;
  /// The whole line's object. It is the parent of the outer keys, and comes before the first.
  static constexpr Id root = 0;

  Id size() const { return names_.size(); }
  /// The keys on its path, joined by dots.
  const std::string& name(Id key) const { return names_[key]; }
  /// Each pair of keys that have come one after the other.
  const std::set<std::pair<Id, Id>>& neighbours() const { return neighbours_; }

  /// `text` starts after the key's opening quote, runs to the line's end, and has padding.
  [[gnu::always_inline]] Id find(Id previous, Id parent, std::string_view text) {
    Start start{};
    std::memcpy(start.data(), text.data(), sizeof start);
    for (const Id follower : keys_[previous].followers) {
      const Key& key = keys_[follower];
      const bool starts_alike = (((start[0] & key.mask[0]) ^ key.start[0]) |
                                 ((start[1] & key.mask[1]) ^ key.start[1])) == 0;
      if (starts_alike && key.parent == parent &&
          (key.spelling.size() <= sizeof start || text.starts_with(key.spelling))) {
        return follower;
      }
    }
    return find_slowly(previous, parent, text);
  }

 private:
  using Start = std::array<std::uint64_t, 2>;

  struct Key {
    /// The spelling's first bytes, and which of them it has.
    Start start{};
    Start mask{};
    Id parent = root;
    /// The first few. The root fills the places that are free, and matches no key.
    std::array<Id, 7> followers{};
    /// As it is written, with its closing quote.
    std::string spelling;
  };

  Id find_slowly(Id previous, Id parent, std::string_view text);
  Id add(Id parent, const std::string& spelling);

  std::vector<Key> keys_ = {Key{.start = {1}}};
  std::vector<std::string> names_ = {""};
  std::map<std::pair<Id, std::string>, Id> ids_;
  std::set<std::pair<Id, Id>> neighbours_;
};

}  // namespace leanset::io
