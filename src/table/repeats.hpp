#pragma once

#include <cstddef>
#include <vector>

#include "parallel/communicator.hpp"
#include "table/distinct.hpp"
#include "table/row_hash.hpp"

// Where some features hardly repeat, a few of them tell nearly all rows apart, and the other
// features of those rows need not be read.

namespace leanset {

/// The few features with the most values, if they seem to have a different one in most rows.
std::vector<std::size_t> telling_features(const Communicator& comm, const Table& shard);

/// For finding which of the table's rows are equal in every feature: those have equal hashes.
Hashes hash_to_group(const Table& table, HashBits bits);

/// For finding the test rows among the training rows: a training row that is equal to a test row
/// has its `hash_features`.
Hashes hash_to_match(const Table& training, const Table& test, HashBits bits);

}  // namespace leanset
