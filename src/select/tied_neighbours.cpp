#include "select/tied_neighbours.hpp"

#include <algorithm>
#include <utility>

#include "base/random.hpp"
#include "table/distinct.hpp"

namespace leanset {

TiedNeighbours::TiedNeighbours(const Space& space, const Table& table)
    : space_(space), table_(table) {
  if (!may_be_joined()) return;
  std::vector<std::size_t> others = space.features();
  for (const std::size_t axis : space.many_valued_axes()) {
    std::erase(others, space.features()[axis]);
  }
  hashes_ = hash_features(take_features(table, others));
}

std::uint64_t TiedNeighbours::key(Row row, const Table& queries, Row query) const {
  std::uint64_t hash = hashes_[row];
  for (const std::size_t axis : space_.many_valued_axes()) {
    const std::size_t feature = space_.features()[axis];
    if (table_.features[feature].codes[row] == queries.features[feature].codes[query]) {
      hash = Random(hash, axis).bits();
    }
  }
  return hash;
}

std::span<const Neighbour> TiedNeighbours::pool(Row query, std::span<const Neighbour> neighbours,
                                                std::vector<Neighbour>& room) const {
  if (!may_be_joined() ||
      std::ranges::adjacent_find(neighbours, {}, &Neighbour::distance) == neighbours.end()) {
    return neighbours;
  }
  room.assign(neighbours.begin(), neighbours.end());
  const auto is_before = [&](const Neighbour& a, const Neighbour& b) {
    return a.distance != b.distance ? a.distance < b.distance
                                    : key(a.row, table_, query) < key(b.row, table_, query);
  };
  std::ranges::sort(room, is_before);
  auto last = room.begin();
  for (const Neighbour& next : std::span(room).subspan(1)) {
    if (is_before(*last, next)) {
      *++last = next;
    } else {
      last->weight += next.weight;
    }
  }
  return {room.begin(), last + 1};
}

}  // namespace leanset
