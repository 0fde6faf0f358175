#pragma once

#include <cstdint>
#include <vector>

#include "fit/analysis.hpp"
#include "results/part.hpp"

namespace leanset {

void lay_out_analysis(const ArchiveLayout& root, Results& results);
void summarise_analysis(const Results& results, Summary& summary);
void draw_curves(const Sources& sources, Panels panels, Figures& figures);

/// The axis of training sizes, which rise.
void lay_out_sizes(const ArchiveLayout& group, std::vector<std::int64_t>& sizes);

/// The first sections of `summarise_analysis`. Beside their curve, plain F1 scores are not listed
/// again.
void summarise_fit(const Analysis& analysis, bool beside_curve, Summary& summary);

}  // namespace leanset
