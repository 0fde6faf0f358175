#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "base/option_name.hpp"
#include "report/text.hpp"
#include "results/data/data.hpp"

namespace leanset {
namespace {

std::string format_value(double value) {
  const bool is_count = std::abs(value) < 1e12 && value == std::floor(value);
  return is_count ? format_count(static_cast<std::int64_t>(value)) : format_general(value);
}

void summarise_features(const Inspection& inspection, const DataSummary& data, Summary& summary) {
  summary.heading("Features");
  if (!data.layout.empty()) summary.paragraph(fmt::format("Known layout: {}.", data.layout));
  TextTable table{{"feature", "kind", "values", "least", "most", "missing", "infinite", "alone"}};
  std::vector<std::string> telling;
  std::int64_t missing = 0;
  for (std::size_t index = 0; index < inspection.features.size(); ++index) {
    const FeatureProfile& feature = inspection.features[index];
    const std::string accuracy = format_percent(feature.accuracy_alone, 1);
    table.rows.push_back({feature.name,
                          feature.kind == FeatureKind::numeric ? "numeric" : "categorical",
                          format_count(feature.distinct_values), format_value(feature.minimum),
                          format_value(feature.maximum), format_count(feature.missing_cells),
                          format_count(data.infinite_cells[index]), accuracy});
    missing += feature.missing_cells;
    if (feature.gives_label_away) telling.push_back(fmt::format("{} ({})", feature.name, accuracy));
  }
  summary.table(std::move(table));
  summary.paragraph(
      fmt::format("{}, counting {}. 'alone' is the accuracy that a feature reaches by itself.",
                  format_count(missing, "missing cell", "missing cells"),
                  format_count(std::reduce(data.infinite_cells.begin(), data.infinite_cells.end()),
                               "infinite one", "infinite ones")));
  summary.paragraph(telling.empty()
                        ? "No single feature gives the label away."
                        : fmt::format("Each of these nearly gives the label away: {}. If it tells "
                                      "of the capture rather than the attack, {} it.",
                                      format_list(telling), option_name("drop")));
}

void summarise_rows(const Inspection& inspection, const DataSummary& data, Summary& summary) {
  const auto total =
      static_cast<double>(std::reduce(data.class_counts.begin(), data.class_counts.end()));
  const auto count_and_share = [&](Weight rows) {
    return fmt::format("{} ({})", format_count(rows),
                       format_percent(static_cast<double>(rows) / total));
  };
  summary.heading("Repeated and conflicting rows");
  summary.paragraph(fmt::format(
      "Rows that repeat an earlier row: {}. Rows whose features also occur with another class: {}.",
      count_and_share(inspection.repeated_rows), count_and_share(inspection.conflicting_rows)));
  TextTable table{{"class", "distinct", "conflicting"}};
  for (const ClassProfile& profile : inspection.classes) {
    table.rows.push_back({profile.name, format_count(profile.distinct_rows),
                          format_count(profile.conflicting_rows)});
  }
  summary.table(std::move(table));
}

}  // namespace

void summarise_inspection(const Results& results, Summary& summary) {
  const auto* inspection = results.find<Inspection>();
  const auto* data = results.find<DataSummary>();
  if (!inspection || !data || inspection->features.size() != data->features.size()) return;
  summarise_features(*inspection, *data, summary);
  summarise_rows(*inspection, *data, summary);
}

}  // namespace leanset
