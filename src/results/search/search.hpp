#pragma once

#include "leanset/reduce.hpp"
#include "results/part.hpp"

namespace leanset {

void lay_out_search(const ArchiveLayout& root, Results& results);
void summarise_search(const Results& results, Summary& summary);
void draw_frontier(const Results& results, Figures& figures);

}  // namespace leanset
