#pragma once

#include "leanset/compare.hpp"
#include "results/part.hpp"

namespace leanset {

void lay_out_comparison(const ArchiveLayout& root, Results& results);
void summarise_comparison(const Results& results, Summary& summary);
/// Quality and time by training set, of all comparisons and of all reductions' assessments.
void draw_outcomes(const Sources& sources, Panels panels, Figures& figures);
void draw_volumes(const Results& results, Figures& figures);

}  // namespace leanset
