#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "neighbours/nearest.hpp"
#include "neighbours/space.hpp"

namespace leanset {

/// An index may give several tied rows as one neighbour (see InvertedIndex), and which it joins
/// depends on how the rows were divided among indexes. ReliefF rounds each neighbour's terms, so to
/// get the same bits from any division it first pools all the tied rows whose terms are equal.
class TiedNeighbours {
 public:
  TiedNeighbours(const Space& space, const Table& table);

  /// Whether the space has many-valued axes. Otherwise every row comes singly.
  bool may_be_joined() const { return !space_.many_valued_axes().empty(); }
  /// Equal for rows that differ from the query by the same on every axis: a hash of the row's
  /// other axes, and of which many-valued ones match the query.
  std::uint64_t key(Row row, const Table& queries, Row query) const;
  /// The neighbours of a row of the table, with one for each distance and key. They may be put in
  /// `room`.
  std::span<const Neighbour> pool(Row query, std::span<const Neighbour> neighbours,
                                  std::vector<Neighbour>& room) const;

 private:
  const Space& space_;
  const Table& table_;
  std::vector<std::uint64_t> hashes_;
};

}  // namespace leanset
