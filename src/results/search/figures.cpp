#include "report/plot/plots.hpp"
#include "results/search/search.hpp"

namespace leanset {
namespace {

using plot::Dash;
using plot::Look;

plot::Chart draw_metric(const Search& search, const char* name, double Quality::* metric) {
  plot::Chart chart{search.classifier, "training rows", name, plot::Axis(plot::Spacing::log)};
  chart.traces = {{"other candidates", {Look::marks, 5}},
                  {"frontier", {Look::marks, 0}},
                  {"chosen", {Look::marks, 1}},
                  {"no reduction", {Look::marks, 2}}};
  const auto add = [&](std::size_t trace, const Quality& quality) {
    chart.traces[trace].x.push_back(static_cast<double>(quality.rows));
    chart.traces[trace].y.push_back(quality.*metric);
  };
  for (std::size_t at = 0; at < search.candidates.size(); ++at) {
    add(at == search.chosen ? 2 : search.on_frontier(at) ? 1 : 0, search.candidates[at].quality);
  }
  add(3, search.unreduced);
  chart.y.cover_score(search.unreduced.*metric);
  const Look limit{Look::line, plot::black, Dash::dashed};
  if (search.max_rows) {
    chart.rules.push_back(
        {"most rows allowed", limit, true, static_cast<double>(*search.max_rows)});
  } else {
    chart.rules.push_back(
        {"loss allowed", limit, false, search.unreduced.*metric - search.max_loss});
  }
  return chart;
}

}  // namespace

void draw_frontier(const Results& results, Figures& figures) {
  if (!results.find<Search>()) return;
  const Search& search = results.get<Search>();
  const std::string title = "The search's candidates";
  figures.push_back({"frontier", title,
                     "Scores on validation rows from the training data; sizes are those of the "
                     "folds. No candidate beats one on the frontier in size and in both scores.",
                     plot::draw_charts(title,
                                       {draw_metric(search, "macro-F1", &Quality::macro_f),
                                        draw_metric(search, "accuracy", &Quality::accuracy)},
                                       2)});
}

}  // namespace leanset
