#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "leanset/table.hpp"
#include "parallel/communicator.hpp"

namespace leanset {

/// The evidence on a distinct row's class, apart from its own label: the scores of a model that saw
/// no row with its features, and the labels of the other rows that have them. Only a few classes
/// are listed, so that its size does not grow with their number.
struct Votes {
  static constexpr std::size_t most_classes = 6;

  Row row = 0;
  std::uint32_t listed = 0;
  /// The row's own class, then the likeliest others.
  std::array<ClassId, most_classes> classes{};
  std::array<float, most_classes> scores{};
  std::array<float, most_classes> copies{};
  /// The other rows with the same features, of any class.
  float all_copies = 0;
};

/// The table has distinct rows, and `group` is the stretch of them that have this row's features.
Votes collect_votes(const Table& table, Row row, Run group, std::span<const double> scores);

}  // namespace leanset
