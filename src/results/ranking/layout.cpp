#include "archive/layout.hpp"
#include "results/ranking/ranking.hpp"

namespace leanset {
namespace {

void lay_out(const ArchiveLayout& group, Ranking& ranking) {
  group.attribute("distinct_rows", ranking.distinct_rows);
  group.attribute("relieff_queries", ranking.relieff_queries);
  group.axis(axis::features, ranking.features);
  const ArchiveLayout::Axes by_feature{axis::features};
  group.array("info_gain", by_feature, ranking.info_gain);
  group.array("chi_squared", by_feature, ranking.chi_squared);
  group.array("gain_ratio", by_feature, ranking.gain_ratio);
  group.array("symmetric_uncertainty", by_feature, ranking.symmetric_uncertainty);
  group.array("relieff", by_feature, ranking.relieff);
  group.array("relieff_error", by_feature, ranking.relieff_error);

  const auto flags = [&](std::string_view name, const std::vector<std::size_t>& features) {
    group.derived(name, by_feature, [&] {
      std::vector<std::int64_t> is_listed(ranking.features.size());
      for (const std::size_t feature : features) is_listed[feature] = 1;
      return is_listed;
    });
  };
  flags("selected", selected_features(ranking));
  flags("selected_by_info_gain", above_mean(ranking.info_gain));
  flags("selected_by_chi_squared", above_mean(ranking.chi_squared));
  flags("selected_by_relieff", above_mean(ranking.relieff));
}

}  // namespace

void lay_out_ranking(const ArchiveLayout& root, Results& results) {
  lay_out_part<Ranking>(root.group("ranking"), results, lay_out);
}

}  // namespace leanset
