#include "io/json/survey.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <numeric>
#include <set>
#include <tuple>

namespace leanset::io {
namespace {

enum Shape : unsigned { null_shape = 1, object_shape = 2, array_shape = 4, scalar_shape = 8 };

Shape shape_of(char first) {
  return first == 'n'   ? null_shape
         : first == '{' ? object_shape
         : first == '[' ? array_shape
                        : scalar_shape;
}

// Kahn's topological sort. A field that the first lines lack thus gets the place that the writer
// gave it. Where the lines leave the order open or disagree on it, the lowest number comes first.
std::vector<std::size_t> in_written_order(const std::vector<std::set<std::size_t>>& followers) {
  std::vector<std::size_t> waits_for(followers.size());
  for (const std::set<std::size_t>& after : followers) {
    for (const std::size_t follower : after) ++waits_for[follower];
  }
  std::set<std::pair<bool, std::size_t>> left;
  for (std::size_t key = 0; key < followers.size(); ++key) left.emplace(waits_for[key] > 0, key);
  std::vector<std::size_t> order;
  while (!left.empty()) {
    order.push_back(left.extract(left.begin()).value().second);
    for (const std::size_t follower : followers[order.back()]) {
      if (--waits_for[follower] == 0 && left.erase({true, follower}) > 0) {
        left.emplace(false, follower);
      }
    }
  }
  return order;
}

}  // namespace

std::int64_t JsonSurvey::add(std::string_view text, std::int64_t first_line, std::uint64_t offset,
                             std::int64_t most_rows) {
  std::int64_t rows = 0;
  parser_.for_each_line(text, first_line, [&](std::string_view record) {
    rows += parser_.parse(record, [&](JsonKeys::Id key, std::string_view token) {
      if (key == sightings_.size()) sightings_.push_back({offset + (record.data() - text.data())});
      sightings_[key].shapes |= shape_of(token.front());
    });
    return rows < most_rows;
  });
  return rows;
}

std::vector<Field> JsonSurvey::fields(const Communicator& comm) const {
  const JsonKeys& keys = parser_.keys();
  Names own_names;
  own_names.reserve(keys.size());
  for (JsonKeys::Id key = 0; key < keys.size(); ++key) own_names.push_back(keys.name(key));
  std::vector<std::array<JsonKeys::Id, 2>> own_pairs;
  for (const auto& [key, follower] : keys.neighbours()) {
    if (key != JsonKeys::root) own_pairs.push_back({key, follower});
  }
  const auto names = comm.all_gather(own_names);
  const auto sightings = comm.all_gather(sightings_);
  const auto pairs = comm.all_gather(own_pairs);

  // A line is read by one rank, whose numbers order the keys that first appear on it.
  std::vector<std::tuple<std::uint64_t, JsonKeys::Id, int>> met;
  for (int rank = 0; rank < comm.size(); ++rank) {
    for (JsonKeys::Id key = 1; key < names[rank].size(); ++key) {
      met.emplace_back(sightings[rank][key].offset, key, rank);
    }
  }
  std::ranges::sort(met);
  std::map<std::string_view, std::size_t> numbers;
  std::vector<std::pair<std::string_view, unsigned>> found;
  for (const auto& [offset, key, rank] : met) {
    const auto [number, is_new] = numbers.emplace(names[rank][key], found.size());
    if (is_new) found.emplace_back(number->first, 0);
    found[number->second].second |= sightings[rank][key].shapes;
  }
  std::vector<std::set<std::size_t>> followers(found.size());
  for (int rank = 0; rank < comm.size(); ++rank) {
    for (const auto& [key, follower] : pairs[rank]) {
      followers[numbers[names[rank][key]]].insert(numbers[names[rank][follower]]);
    }
  }

  std::vector<Field> fields;
  for (const std::size_t number : in_written_order(followers)) {
    const auto& [name, shapes] = found[number];
    if ((shapes & ~null_shape) == object_shape) continue;
    fields.push_back({.name = std::string(name),
                      .kind = (shapes & array_shape) != 0 ? Kind::text : Kind::unknown});
  }
  return fields;
}

}  // namespace leanset::io
