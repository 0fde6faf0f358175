#pragma once

#include <cstdint>

#include "leanset/table.hpp"

namespace leanset {

/// `print`, carried on over the table's classes and its rows in order: a checkpoint's proof that
/// the data is the same.
std::uint64_t fingerprint(const Table& table, std::uint64_t print);

}  // namespace leanset
