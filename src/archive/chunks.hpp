#pragma once

#include <cstddef>
#include <vector>

#include "archive/group.hpp"
#include "archive/hdf5.hpp"

namespace leanset {

/// Makes a dataset of this shape chunked, shuffled, deflated and checksummed.
void set_compression(hid_t creation_properties, const std::vector<std::size_t>& shape);

// These two take memory for one chunk and for the cells that are not 0.

/// The dataset is of native 64-bit integers, and was made with `set_compression`.
void write_confusions(hid_t dataset, const ConfusionArray& array);
/// The dataset may be stored in any way. It is not empty, and its last two extents are equal.
ConfusionArray read_confusions(hid_t dataset, const std::vector<std::size_t>& shape);

}  // namespace leanset
