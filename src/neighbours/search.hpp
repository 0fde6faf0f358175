#pragma once

#include <cstddef>
#include <span>

#include "neighbours/nearest.hpp"
#include "neighbours/tree.hpp"

// Each search offers every query's `Nearest` all the rows that it would take, so they differ only
// in speed. The queries' points lie end to end.

namespace leanset {

/// Searches through the tree, and turns to brute force if the tree rules out too little.
void find_nearest(const Tree& tree, std::span<const double> queries, std::span<Nearest> nearest);

/// The tree must have nodes. Returns how many of their cells it read.
std::size_t search_tree(const Tree& tree, std::span<const double> queries,
                        std::span<Nearest> nearest);

/// Uses the tree's points, and none of its nodes.
void search_by_brute_force(const Tree& tree, std::span<const double> queries,
                           std::span<Nearest> nearest);

/// The tree's points as brute force reads them. All ranks pass the same tree, and a host's ranks
/// share the result.
Array<std::int32_t> quantise_rows(const Communicator& comm, const Tree& tree);

/// The distance that the searches give, to the bit.
double distance_between(const Space& space, const double* a, const double* b);

/// A bound and a distance add their terms in different orders. This covers the difference.
inline constexpr double rounding_margin = 1 + 1e-10;

}  // namespace leanset
