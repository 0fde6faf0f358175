#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "leanset/neighbours/index.hpp"

namespace leanset {

inline constexpr Row no_row = ~Row{0};

/// Searches `among` for the k nearest copies to each query, and has `describe(query, neighbours,
/// answer)` write `length` numbers about it. The ranks share the work, and all get all the answers.
using Describe = std::function<void(Row query, std::span<const Neighbour>, std::span<Row> answer)>;
std::vector<Row> ask_neighbours(const Communicator& comm, const Space& space, const Table& table,
                                const Sample& among, std::span<const Row> queries, Weight k,
                                std::size_t length, const Describe& describe);

/// The space in which knn measures once it is trained on these rows of the table.
Space space_of(const Table& table, std::span<const Row> rows, std::span<const Extent> whole);

/// The `count` nearest kept rows of each query, nearest first, filled up with `no_row`. Among tied
/// rows those of other classes come first, so a query counts as right only if no vote can fail it.
std::vector<Row> nearest_kept(const Communicator& comm, const Space& space, const Table& table,
                              std::span<const Row> kept, std::span<const Row> queries,
                              std::size_t count);

}  // namespace leanset
