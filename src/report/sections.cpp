#include "report/sections.hpp"

#include "leanset/archive/results.hpp"

namespace leanset {

Summary summarise(const Results& results) {
  Summary summary;
  const std::optional<DataSummary>& data = results.data;
  if (data) summarise_data(*data, summary);
  if (data && results.inspection) summarise_inspection(*results.inspection, *data, summary);
  if (results.timing) summarise_timing(*results.timing, results.provenance.ranks, summary);

  if (results.ranking) summarise_ranking(*results.ranking, results.reduction.has_value(), summary);
  if (results.search) summarise_search(*results.search, summary);
  if (data && results.reduction) summarise_reduction(*results.reduction, *data, summary);
  if (!results.baseline.empty()) {
    summarise_assessment(results.evaluations, results.baseline, results.random_sample, summary);
  } else if (!results.evaluations.empty()) {
    summarise_evaluations(results.evaluations, summary);
  }
  if (results.comparison) summarise_comparison(*results.comparison, summary);

  if (results.curve) summarise_curve(*results.curve, summary);
  if (results.curve && results.protocol) {
    summarise_protocol(*results.protocol, *results.curve, results.test_data, summary);
  }
  if (results.analysis) {
    summarise_fit(*results.analysis, results.curve.has_value(), summary);
    summarise_forecast(*results.analysis, summary);
  }
  return summary;
}

}  // namespace leanset
