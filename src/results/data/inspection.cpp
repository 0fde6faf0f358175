#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/option_name.hpp"
#include "report/text.hpp"
#include "results/data/data.hpp"

namespace leanset {
namespace {

constexpr std::size_t most_classes_in_answer = 16;

std::string format_value(double value) {
  const bool is_count = std::abs(value) < 1e12 && value == std::floor(value);
  return is_count ? format_count(static_cast<std::int64_t>(value)) : format_general(value);
}

TextTable feature_table(const Inspection& inspection, const DataSummary& data) {
  TextTable table{{"feature", "kind", "values", "least", "most", "missing", "infinite", "alone"}};
  for (std::size_t index = 0; index < inspection.features.size(); ++index) {
    const FeatureProfile& feature = inspection.features[index];
    table.rows.push_back(
        {feature.name, feature.kind == FeatureKind::numeric ? "numeric" : "categorical",
         format_count(feature.distinct_values), format_value(feature.minimum),
         format_value(feature.maximum), format_count(feature.missing_cells),
         format_count(data.infinite_cells[index]), format_percent(feature.accuracy_alone, 1)});
  }
  return table;
}

/// The class with the fewest distinct rows is first.
TextTable class_table(const Inspection& inspection, const DataSummary& data) {
  std::vector<std::size_t> labels(inspection.classes.size());
  std::iota(labels.begin(), labels.end(), 0);
  std::ranges::stable_sort(
      labels, {}, [&](std::size_t label) { return inspection.classes[label].distinct_rows; });
  TextTable table{{"class", "rows", "distinct", "conflicting"}};
  for (const std::size_t label : labels) {
    const ClassProfile& profile = inspection.classes[label];
    table.rows.push_back({profile.name, format_count(data.class_counts[label]),
                          format_count(profile.distinct_rows),
                          format_count(profile.conflicting_rows)});
  }
  return table;
}

std::string describe_rows(const Inspection& inspection, const DataSummary& data) {
  const auto total =
      static_cast<double>(std::reduce(data.class_counts.begin(), data.class_counts.end()));
  const auto count_and_share = [&](Weight rows) {
    return fmt::format("{} ({})", format_count(rows),
                       format_percent(static_cast<double>(rows) / total));
  };
  return fmt::format(
      "Rows that repeat an earlier row: {}. Conflicting rows, whose features also occur with "
      "another class: {}.",
      count_and_share(inspection.repeated_rows), count_and_share(inspection.conflicting_rows));
}

std::string describe_features(const Inspection& inspection, const DataSummary& data) {
  std::int64_t categorical = 0;
  std::int64_t constant = 0;
  std::int64_t missing = 0;
  for (const FeatureProfile& feature : inspection.features) {
    categorical += feature.kind == FeatureKind::numeric ? 0 : 1;
    constant += feature.distinct_values <= 1 ? 1 : 0;
    missing += feature.missing_cells;
  }
  const std::int64_t infinite = std::reduce(data.infinite_cells.begin(), data.infinite_cells.end());
  const bool has_absurd = std::reduce(data.absurd_cells.begin(), data.absurd_cells.end()) > 0;
  const std::string kind = has_absurd ? "infinite or absurd" : "infinite";
  return fmt::format(
      "Features: {} numeric and {} categorical{}. Missing cells: {}{}.",
      format_count(std::ssize(inspection.features) - categorical), format_count(categorical),
      constant == 0 ? ""
                    : fmt::format(", including {} with at most one value", format_count(constant)),
      format_count(missing),
      infinite == 0 ? "" : ", counting " + format_count(infinite, kind + " one", kind + " ones"));
}

/// Empty if only the caveat on features that mark a class has something to say.
std::string describe_leaks(const Inspection& inspection, const Leaks* leaks) {
  std::vector<std::string> label;
  std::vector<std::string> attacks;
  for (const FeatureProfile& feature : inspection.features) {
    const std::string name = shorten(feature.name, 40);
    if (feature.gives_label_away) {
      label.push_back(fmt::format("{} ({})", name, format_percent(feature.accuracy_alone, 1)));
    } else if (feature.gives_attacks_away) {
      attacks.push_back(name);
    }
  }
  const bool has_caveat = leaks != nullptr && !leaks->give_aways.empty();
  if (label.empty() && attacks.empty()) {
    return has_caveat ? "" : "No single feature gives the label away.";
  }
  std::vector<std::string> sentences;
  if (!label.empty()) {
    sentences.push_back(
        fmt::format("One feature alone nearly gives the label away: {}.", format_list(label, 5)));
  }
  if (!attacks.empty()) {
    sentences.push_back(
        fmt::format("One feature alone tells nearly all attacks from normal rows: {}.",
                    format_list(attacks, 5)));
  }
  if (!has_caveat) {
    sentences.push_back(
        fmt::format("If that comes from how the data was recorded, {} it.", option_name("drop")));
  }
  return fmt::to_string(fmt::join(sentences, " "));
}

}  // namespace

void summarise_inspection(const Results& results, Summary& summary) {
  const auto* inspection = results.find<Inspection>();
  const auto* data = results.find<DataSummary>();
  if (!inspection || !data || inspection->features.size() != data->features.size() ||
      inspection->classes.size() != data->class_counts.size()) {
    return;
  }
  TextTable classes = class_table(*inspection, *data);
  const std::size_t count = classes.rows.size();
  if (count > most_classes_in_answer) {
    summary.heading("Repeated and conflicting rows");
    summary.table(classes);
    classes.rows.resize(most_classes_in_answer);
    summary.answer(fmt::format("These are the {} of {} classes that have the fewest distinct rows.",
                               most_classes_in_answer, format_count(count)));
  }
  summary.answer(std::move(classes));
  summary.answer(describe_rows(*inspection, *data));
  summary.answer(describe_features(*inspection, *data));
  const std::string leaks = describe_leaks(*inspection, results.find<Leaks>());
  if (!leaks.empty()) summary.answer(leaks);

  summary.heading("Features");
  if (!data->layout.empty()) summary.paragraph(fmt::format("Known layout: {}.", data->layout));
  summary.table(feature_table(*inspection, *data));
  summary.paragraph("'alone' is the accuracy that a feature reaches by itself.");
}

}  // namespace leanset
