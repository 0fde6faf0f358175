#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "leanset/inspect.hpp"
#include "results/part.hpp"

namespace leanset {

void lay_out_audit(const ArchiveLayout& root, Results& results);
void lay_out_row_findings(const ArchiveLayout& root, Results& results);
void summarise_audit(const Results& results, Summary& summary);
void draw_audit(const Results& results, Figures& figures);

/// Adds the faults that were found, worst first, and then the checks that found nothing.
void give_verdict(const Results& results, Summary& summary);

/// The rows that have each fault, in the order of RowFault.
std::array<std::int64_t, row_fault_names.size()> count_findings(const Results& results);

}  // namespace leanset
