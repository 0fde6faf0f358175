#pragma once

#include <span>
#include <vector>

#include "leanset/table.hpp"
#include "neighbours/space.hpp"
#include "parallel/communicator.hpp"

namespace leanset {

/// Keeps more rows of the rare classes, until their judges are right by a margin; then more rows of
/// the common ones, until their judges have that margin from the rare classes.
///
/// Condensing leaves borders that only just suit the training rows, and new rows stray over them.
/// A common class hardly notices, but a few strays take much of a rare class's F.
void guard_rare_classes(const Communicator& comm, const Table& table, std::span<const Extent> whole,
                        std::span<const Row> judges, std::vector<Row>& kept);

}  // namespace leanset
