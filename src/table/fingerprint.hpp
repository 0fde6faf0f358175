#pragma once

#include <cstdint>

#include "leanset/table.hpp"

namespace leanset {

/// Continues the hash `print` over the table's classes and its rows, in order. A checkpoint uses it
/// to tell whether the data is the same.
std::uint64_t fingerprint(const Table& table, std::uint64_t print);

}  // namespace leanset
