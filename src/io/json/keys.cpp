#include "io/json/keys.hpp"

#include <simdjson.h>

#include <algorithm>

namespace leanset::io {

std::string unescape_json(std::string_view quoted) {
  thread_local simdjson::dom::parser parser;
  std::string text;
  const std::string_view letters = parser.parse(quoted.data(), quoted.size()).get_string().value();
  for (const char letter : letters) {
    letter == '\0' ? text += "\\x00" : text += letter;
  }
  return text;
}

JsonKeys::Id JsonKeys::find_slowly(Id previous, Id parent, std::string_view text) {
  std::size_t end = 0;
  while (end < text.size() && text[end] != '"') end += text[end] == '\\' ? 2 : 1;
  std::pair place(parent, std::string(text.substr(0, end + 1)));
  const auto known = ids_.find(place);
  const Id key = known == ids_.end() ? add(parent, place.second) : known->second;
  neighbours_.emplace(previous, key);
  auto& followers = keys_[previous].followers;
  const auto free = std::ranges::find(followers, root);
  if (free != followers.end()) *free = key;
  return key;
}

JsonKeys::Id JsonKeys::add(Id parent, const std::string& spelling) {
  names_.push_back((parent == root ? "" : names_[parent] + '.') + unescape_json('"' + spelling));
  Key& key = keys_.emplace_back(Key{.parent = parent, .spelling = spelling});
  const std::size_t compared = std::min(spelling.size(), sizeof key.start);
  std::memcpy(key.start.data(), spelling.data(), compared);
  std::memset(key.mask.data(), 0xff, compared);
  return ids_[{parent, spelling}] = size() - 1;
}

}  // namespace leanset::io
