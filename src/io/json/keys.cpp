#include "io/json/keys.hpp"

#include <algorithm>

namespace leanset::io {

std::string JsonKeys::spelling_of(std::string_view text) {
  std::size_t end = 0;
  while (end < text.size() && text[end] != '"') end += text[end] == '\\' ? 2 : 1;
  return std::string(text.substr(0, end + 1));
}

JsonKeys::Id JsonKeys::add(std::pair<Id, std::string> place, std::string_view text) {
  const auto& [parent, spelling] = place;
  Key& key = keys_.emplace_back(Key{.parent = parent, .spelling = spelling});
  const std::size_t compared = std::min(spelling.size(), sizeof key.start);
  std::memcpy(key.start.data(), spelling.data(), compared);
  std::memset(key.mask.data(), 0xff, compared);
  names_.push_back((parent == root ? "" : names_[parent] + '.').append(text));
  return ids_[std::move(place)] = size() - 1;
}

JsonKeys::Id JsonKeys::link(Id previous, Id key) {
  neighbours_.emplace(previous, key);
  auto& followers = keys_[previous].followers;
  const auto place = std::ranges::find(followers, root);
  if (place != followers.end()) *place = key;
  return key;
}

}  // namespace leanset::io
