#include "leanset/archive/ranking.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "leanset/report/text.hpp"
#include "report/sections.hpp"

namespace leanset {
namespace {

/// More features than this would push the rest of the summary off the screen.
constexpr std::size_t most_shown = 100;

/// For each feature, the methods that put it above their mean.
std::vector<std::vector<std::string>> choosers(const Ranking& ranking) {
  std::vector<std::vector<std::string>> methods(ranking.features.size());
  for (const std::size_t feature : above_mean(ranking.info_gain))
    methods[feature].push_back("gain");
  for (const std::size_t feature : above_mean(ranking.chi_squared))
    methods[feature].push_back("chi2");
  for (const std::size_t feature : above_mean(ranking.relieff))
    methods[feature].push_back("ReliefF");
  return methods;
}

TextTable score_table(const Ranking& ranking, std::span<const std::size_t> features) {
  const auto methods = choosers(ranking);
  TextTable table{.header = {"#", "feature", "gain", "chi2", "gain ratio", "sym. unc.", "ReliefF",
                             "chosen by"}};
  for (const std::size_t feature : features) {
    table.rows.push_back({std::to_string(feature + 1), ranking.features[feature],
                          format_fixed(ranking.info_gain[feature], 4),
                          format_fixed(ranking.chi_squared[feature], 1),
                          format_fixed(ranking.gain_ratio[feature], 4),
                          format_fixed(ranking.symmetric_uncertainty[feature], 4),
                          format_fixed(ranking.relieff[feature], 4),
                          fmt::format("{}", fmt::join(methods[feature], ", "))});
  }
  return table;
}

std::string relieff_note(const Ranking& ranking) {
  const std::string rows = format_count(ranking.distinct_rows, "distinct row", "distinct rows");
  if (ranking.relieff_queries == ranking.distinct_rows) {
    return fmt::format("ReliefF is exact, over {}.", rows);
  }
  double largest = 0;
  for (const double error : ranking.relieff_error) largest = std::max(largest, error);
  return fmt::format("ReliefF took {} of {} as queries; its largest standard error is {}.",
                     format_count(ranking.relieff_queries), rows, format_general(largest));
}

}  // namespace

void summarise_ranking(const Group& archive, Summary& summary) {
  const auto ranking = load<Ranking>(archive);
  const std::vector<std::size_t> selected = selected_features(ranking);
  const auto is_selected = [&](std::size_t feature) {
    return std::binary_search(selected.begin(), selected.end(), feature);
  };
  // Beside a reduction, which has more to say, only the features that were selected are listed.
  const bool lists_all = archive.find_group("reduction") == nullptr;
  std::vector<std::size_t> order;
  for (std::size_t feature = 0; feature < ranking.features.size(); ++feature) {
    if (lists_all || is_selected(feature)) order.push_back(feature);
  }
  std::stable_sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) {
    return std::pair(is_selected(a), ranking.info_gain[a]) >
           std::pair(is_selected(b), ranking.info_gain[b]);
  });

  summary.heading("Feature ranking");
  summary.table(score_table(ranking, std::span(order).first(std::min(most_shown, order.size()))));
  if (order.size() > most_shown) {
    summary.paragraph(fmt::format("The other {} are in the archive (-o) and in --json.",
                                  format_count(order.size() - most_shown)));
  }
  summary.paragraph(relieff_note(ranking));
  const std::string features = format_count(ranking.features.size(), "feature", "features");
  std::string verdict =
      choosers(ranking) == std::vector<std::vector<std::string>>(ranking.features.size())
          ? fmt::format("No score stands out from its mean, so of {} none is left out.", features)
          : fmt::format(
                "Selected {} of {}: those above the mean in information gain, chi-squared or "
                "ReliefF.",
                format_count(selected.size()), features);
  if (lists_all) {
    summary.answer(std::move(verdict));
  } else {
    summary.paragraph(std::move(verdict));
  }
}

}  // namespace leanset
