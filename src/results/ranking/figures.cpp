#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "report/plot/plots.hpp"
#include "report/text.hpp"
#include "results/ranking/ranking.hpp"

namespace leanset {

void draw_ranking(const Results& results, Figures& figures) {
  if (!results.find<Ranking>()) return;
  const Ranking& ranking = results.get<Ranking>();
  std::vector<std::size_t> shown = features_best_first(ranking);
  shown.resize(std::min(shown.size(), most_features_shown));

  const auto panel = [&](const char* name, const std::vector<double>& scores, int decimals) {
    const std::vector<std::size_t> above = above_mean(scores);
    plot::BarSeries series;
    for (const std::size_t feature : shown) {
      series.values.push_back(scores[feature]);
      series.stands_out.push_back(std::ranges::binary_search(above, feature));
    }
    const auto format = [decimals](double value) { return format_fixed(value, decimals); };
    const double total = std::accumulate(scores.begin(), scores.end(), 0.0);
    return plot::BarPanel{
        name, plot::Spacing::linear, format, {series}, total / static_cast<double>(scores.size())};
  };
  std::vector<std::string> names;
  names.reserve(shown.size());
  for (const std::size_t feature : shown) names.push_back(ranking.features[feature]);
  std::string caption =
      "The dashed line is a method's mean. A feature above it in any method (blue) is selected.";
  if (shown.size() < ranking.features.size()) {
    caption += fmt::format(" These are the first {} of {}.", shown.size(), ranking.features.size());
  }
  const std::string title = "Feature scores";
  figures.push_back({"scores", title, caption,
                     plot::draw_bars(title, names,
                                     {panel("information gain", ranking.info_gain, 3),
                                      panel("chi-squared", ranking.chi_squared, 0),
                                      panel("ReliefF", ranking.relieff, 3)})});
}

}  // namespace leanset
