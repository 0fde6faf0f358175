#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "leanset/table.hpp"

namespace leanset {

using Hashes = std::vector<std::uint64_t>;

/// For each row, the sum of a hash of each of its values and that value's column number.
Hashes hash_rows(std::span<const Column> columns, std::size_t rows);

/// The positions of the hashes in rising order, equal ones by position. It takes linear time.
std::vector<Row> order_by_hash(std::span<const std::uint64_t> hashes);

/// Finds the first row that has a hash. It must not outlive the hashes.
class HashIndex {
 public:
  static constexpr Row none = ~Row{0};

  explicit HashIndex(std::span<const std::uint64_t> hashes);
  /// The first row with each of these hashes, or `none`.
  std::vector<Row> find(std::span<const std::uint64_t> wanted) const;

 private:
  std::size_t slot_of(std::uint64_t hash) const;
  void prefetch(std::span<const std::uint64_t> hashes, std::size_t row) const;

  std::span<const std::uint64_t> hashes_;
  std::vector<Row> slots_;
};

}  // namespace leanset
