#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "leanset/table/table.hpp"

namespace leanset::gaussian_nb {

/// Vectors hold one class in each lane, and the classes are padded to a multiple of this.
inline constexpr std::size_t class_lanes = 4;

/// What each feature of a test row costs each class: minus the log of its likelihood.
struct Costs {
  /// A feature with a cost for every entry of its dictionary.
  struct Tabled {
    const Column* column;
    std::vector<double> table;  ///< [code, class]
  };
  /// A feature whose cost is offset + ((x - mean) * slope)^2.
  struct Bell {
    const Column* column;
    std::vector<double> mean;
    std::vector<double> slope;
    std::vector<double> offset;
  };

  /// Infinite for the padding.
  std::vector<double> prior;
  std::vector<Tabled> tabled;
  std::vector<Bell> bells;
};

/// For each row, the place of its cheapest class, the earliest on a tie.
std::vector<ClassId> cheapest_classes(const Costs& costs, std::span<const Row> rows);

}  // namespace leanset::gaussian_nb
