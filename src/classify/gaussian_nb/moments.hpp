#pragma once

#include <span>
#include <vector>

#include "leanset/table.hpp"
#include "table/by_class.hpp"
#include "table/counts.hpp"

namespace leanset::gaussian_nb {

/// Of the cells that are not missing.
struct Moments {
  double weight = 0;
  double mean = 0;
  double variance = 0;
};

/// For each of the table's classes: from a numeric feature's counts, or from the sample's rows.
std::vector<Moments> class_moments(const Table& table, std::size_t feature, const Counts& counts);
std::vector<Moments> class_moments(const Table& table, std::size_t feature,
                                   const RowsByClass& sample);

Moments pool(std::span<const Moments> classes);

}  // namespace leanset::gaussian_nb
