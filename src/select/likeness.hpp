#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "neighbours/nearest.hpp"
#include "neighbours/space.hpp"

namespace leanset {

/// An index may give rows that are alike as one neighbour, and which those are depends on how the
/// rows were divided. ReliefF rounds each neighbour's terms, so it first pools all that are alike.
class Likeness {
 public:
  Likeness(const Space& space, const Table& table);

  /// Whether the space has many-valued axes. Otherwise every row comes singly.
  bool matters() const { return !space_.many_valued_axes().empty(); }
  /// A hash of a row's other axes, and of the many-valued ones on which it equals the query.
  std::uint64_t of(Row row, const double* query) const;
  /// The neighbours, with one for each distance and likeness. They may be put in `room`.
  std::span<const Neighbour> pool(const double* query, std::span<const Neighbour> neighbours,
                                  std::vector<Neighbour>& room) const;

 private:
  const Space& space_;
  const Table& table_;
  std::vector<std::uint64_t> hashes_;
};

}  // namespace leanset
