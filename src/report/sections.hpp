#pragma once

#include "leanset/archive/group.hpp"
#include "leanset/report/summary.hpp"

namespace leanset {

// Each adds its section from the archive alone, so that `report` prints what the command did.
// sections.cpp lists them, in order, with the group that each needs.

void summarise_data(const Group& archive, Summary& summary);
void summarise_inspection(const Group& archive, Summary& summary);
void summarise_curve(const Group& archive, Summary& summary);
void summarise_protocol(const Group& archive, Summary& summary);
void summarise_fit(const Group& archive, Summary& summary);
void summarise_forecast(const Group& archive, Summary& summary);
void summarise_ranking(const Group& archive, Summary& summary);
void summarise_search(const Group& archive, Summary& summary);
void summarise_reduction(const Group& archive, Summary& summary);
void summarise_assessment(const Group& archive, Summary& summary);
void summarise_evaluation(const Group& archive, Summary& summary);
void summarise_comparison(const Group& archive, Summary& summary);
void summarise_timing(const Group& archive, Summary& summary);

}  // namespace leanset
