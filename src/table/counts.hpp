#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "leanset/table.hpp"
#include "parallel/communicator.hpp"

namespace leanset {

struct Count {
  Code code;
  ClassId label;
  Weight weight;
};

/// A column's value x class table, as a list of the cells that are not zero, by code and then by
/// class. Missing cells come first, under `missing_code`. Only labelled rows can be counted.
using Counts = std::vector<Count>;

/// From the dense table, [code, class].
Counts list_counts(std::span<const Weight> cells, std::size_t classes);

/// Its cost follows the sample's size, not the dictionary's.
Counts count_values(const Table& table, std::size_t feature, const Sample& sample);
Counts count_values(const Table& table, std::size_t feature);

/// Merges each feature's counts over all shards on one rank, its owner, and calls `use` there.
/// `column` has the dictionary that the counts refer to, and no rows. Entries that no row has may
/// be among it.
void for_each_owned_feature(
    const Communicator& comm, const Table& shard,
    const std::function<void(std::size_t feature, const Column& column, const Counts&)>& use);

}  // namespace leanset
