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
  /// `unescaped()` gives the key's text, and is called only for a new one.
  Id find(Id previous, Id parent, std::string_view text, auto unescaped) {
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
    std::pair place(parent, spelling_of(text));
    const auto known = ids_.find(place);
    return link(previous, known == ids_.end() ? add(std::move(place), unescaped()) : known->second);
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

  static std::string spelling_of(std::string_view text);
  Id add(std::pair<Id, std::string> place, std::string_view text);
  Id link(Id previous, Id key);

  std::vector<Key> keys_ = {Key{.start = {1}}};
  std::vector<std::string> names_ = {""};
  std::map<std::pair<Id, std::string>, Id> ids_;
  std::set<std::pair<Id, Id>> neighbours_;
};

}  // namespace leanset::io
