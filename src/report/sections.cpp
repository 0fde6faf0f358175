#include "report/sections.hpp"

#include "base/option_name.hpp"
#include "report/parts.hpp"

namespace leanset {

Summary summarise(const Results& results, const OptionSpelling& spelling) {
  Summary summary;
  const DataSummary* data = results.find<DataSummary>();
  if (data) summarise_data(*data, summary);
  if (data && results.find<Inspection>())
    summarise_inspection(results.get<Inspection>(), *data, summary);
  if (results.find<Timing>())
    summarise_timing(results.get<Timing>(), results.provenance.ranks, summary);

  if (results.find<Ranking>())
    summarise_ranking(results.get<Ranking>(), results.find<ReductionRecord>(), summary);
  if (results.find<Search>()) summarise_search(results.get<Search>(), summary);
  if (data && results.find<ReductionRecord>())
    summarise_reduction(results.get<ReductionRecord>(), *data, summary);
  if (const auto* cost = results.find<Assessment>()) {
    summarise_assessment(cost->reduced, cost->baseline, cost->random_sample, summary);
  }
  if (const auto* evaluations = results.find<Evaluations>())
    summarise_evaluations(*evaluations, summary);
  if (results.find<Comparison>()) summarise_comparison(results.get<Comparison>(), summary);

  if (results.find<Curve>()) summarise_curve(results.get<Curve>(), summary);
  if (results.find<Curve>() && results.find<Protocol>()) {
    summarise_protocol(results.get<Protocol>(), results.get<Curve>(),
                       results.find<TestDataSummary>(), summary);
  }
  if (results.find<Analysis>()) {
    summarise_fit(results.get<Analysis>(), results.find<Curve>(), summary);
    summarise_forecast(results.get<Analysis>(), summary);
  }
  for (Summary::Block& block : summary.blocks) block.text = spell_options(block.text, spelling);
  return summary;
}

}  // namespace leanset
