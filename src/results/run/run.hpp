#pragma once

#include "results/part.hpp"

namespace leanset {

void lay_out_provenance(const ArchiveLayout& root, Results& results);

void lay_out_timing(const ArchiveLayout& root, Results& results);
void summarise_timing(const Results& results, Summary& summary);

}  // namespace leanset
