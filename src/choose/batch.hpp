#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "leanset/learner.hpp"
#include "leanset/unlabelled.hpp"
#include "parallel/communicator.hpp"

namespace leanset {

struct Choice {
  std::int64_t source_row;
  PickReason reason;
  /// The row may be of either class. They are `no_class` where they say nothing, as when there are
  /// no labels.
  ClassId guess;
  ClassId other;
};

/// What is known when a batch is chosen. Every rank holds both tables whole.
struct Labelled {
  /// Distinct rows in their canonical order. There may be none, or only one class.
  Table rows;
  /// Further rows, which teach nothing, but of which no copy may be picked.
  Table set_aside;
};

struct BatchOptions {
  LearnerPtr learner;
  std::size_t count = 100;
  /// So many of them are drawn at random.
  std::size_t random_count = 0;
  std::uint64_t seed = 1;
};

/// The rows to label next, in the order of their `source_rows`. They are fewer than was asked only
/// if the pool has no more that differ from each other and from the labelled ones. Of copies, the
/// first is chosen. `pool` is this rank's shard, which conforms to the labelled rows, and may have
/// copies. Its labels are never looked at. Every rank gets the same result.
std::vector<Choice> choose_batch(const Communicator& comm, const Labelled& labelled, Table pool,
                                 const BatchOptions& options);

}  // namespace leanset
