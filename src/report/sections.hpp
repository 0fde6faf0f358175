#pragma once

#include <optional>
#include <vector>

#include "leanset/report.hpp"

namespace leanset {

struct Analysis;
struct Comparison;
struct Curve;
struct DataSummary;
struct Evaluation;
struct Inspection;
struct Protocol;
struct Ranking;
struct ReductionRecord;
struct Search;
struct Timing;

// Each adds a section to the summary, from what an archive keeps, so that `report` prints what the
// command did. sections.cpp has their order.

void summarise_data(const DataSummary& data, Summary& summary);
void summarise_inspection(const Inspection& inspection, const DataSummary& data, Summary& summary);
void summarise_timing(const Timing& timing, int ranks, Summary& summary);
/// Beside a reduction, which has more to say, only the selected features are listed.
void summarise_ranking(const Ranking& ranking, bool beside_reduction, Summary& summary);
void summarise_search(const Search& search, Summary& summary);
void summarise_reduction(const ReductionRecord& record, const DataSummary& data, Summary& summary);
void summarise_assessment(const std::vector<Evaluation>& reduced,
                          const std::vector<Evaluation>& baseline,
                          const std::vector<Evaluation>& random_sample, Summary& summary);
void summarise_evaluations(const std::vector<Evaluation>& evaluations, Summary& summary);
void summarise_comparison(const Comparison& comparison, Summary& summary);
void summarise_curve(const Curve& curve, Summary& summary);
void summarise_protocol(const Protocol& protocol, const Curve& curve, const DataSummary* test_data,
                        Summary& summary);
/// Beside their curve, plain F-measures are not listed again.
void summarise_fit(const Analysis& analysis, bool beside_curve, Summary& summary);
void summarise_forecast(const Analysis& analysis, Summary& summary);

}  // namespace leanset
