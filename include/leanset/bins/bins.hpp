#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "leanset/table/column.hpp"
#include "leanset/table/counts.hpp"

namespace leanset {

/// What k-means sees of a value. `automatic` is asinh for a heavy tail, and linear otherwise.
enum class Scale { automatic, linear, asinh };
inline constexpr std::array<std::string_view, 3> scale_names{"auto", "linear", "asinh"};
/// The name must be one of those.
Scale scale_named(std::string_view name);

/// Bins that cover the whole number line, in the feature's own units.
struct Bins {
  Scale scale = Scale::linear;
  std::vector<double> centres;
  /// Midway between the centres on the scale. A value equal to an edge is in the bin below it.
  std::vector<double> edges;
};

/// Optimal k-means over the distinct values that occur in the counts, each counted once.
Bins fit_bins(const Column& column, const Counts& counts, std::size_t count, Scale scale);

/// Each cell's bin number, from 0, under the name NAME_bin. Missing cells stay missing.
Column bin_column(const Column& column, const Bins& bins);

}  // namespace leanset
