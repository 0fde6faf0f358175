#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "report/figures/figures.hpp"
#include "report/plot/plots.hpp"
#include "report/text.hpp"

namespace leanset {
namespace {

/// More would leave a cell no room for its number.
constexpr std::size_t most_confusion_classes = 24;

std::string count_text(double count) {
  return format_count(std::llround(count));
}

Figure confusion_figure(const std::string& classifier, const std::vector<std::string>& classes,
                        const Grid<double>& shares, const std::string& which_rows) {
  std::vector<double> errors(classes.size());
  for (std::size_t actual = 0; actual < classes.size(); ++actual) {
    for (std::size_t predicted = 0; predicted < classes.size(); ++predicted) {
      if (actual == predicted || std::isnan(shares(actual, predicted))) continue;
      errors[actual] += shares(actual, predicted);
      errors[predicted] += shares(actual, predicted);
    }
  }
  std::vector<std::size_t> shown(classes.size());
  std::iota(shown.begin(), shown.end(), 0);
  std::ranges::stable_sort(shown, {}, [&](std::size_t at) { return -errors[at]; });
  shown.resize(std::min(shown.size(), most_confusion_classes));
  std::ranges::sort(shown);

  std::vector<std::string> names;
  Grid<double> cells({shown.size(), shown.size()});
  for (std::size_t row = 0; row < shown.size(); ++row) {
    names.push_back(classes[shown[row]]);
    for (std::size_t at = 0; at < shown.size(); ++at) {
      cells(row, at) = shares(shown[row], shown[at]);
    }
  }
  std::string caption = fmt::format("Percent of each class's test rows{}.", which_rows);
  if (shown.size() < classes.size()) {
    caption += fmt::format(" Of {} classes, these are confused most.", classes.size());
  }
  const std::string title = "Confusion matrix of " + classifier;
  return {"confusion-" + classifier, title, caption, plot::draw_confusion(title, names, cells)};
}

}  // namespace

void add_class_rows(const Results& results, Figures& figures) {
  const std::string title = "Rows by class";
  if (results.find<ReductionRecord>()) {
    std::vector<std::string> names;
    plot::BarPanel panel{"rows (log scale)",
                         plot::Spacing::asinh,
                         count_text,
                         {{"before"}, {"distinct before"}, {"after"}}};
    for (const ClassRows& rows : results.find<ReductionRecord>()->classes) {
      names.push_back(rows.name);
      panel.series[0].values.push_back(static_cast<double>(rows.before));
      panel.series[1].values.push_back(static_cast<double>(rows.distinct_before));
      panel.series[2].values.push_back(static_cast<double>(rows.after));
    }
    figures.push_back({"rows-by-class", title, "Training rows before and after the reduction.",
                       plot::draw_bars(title, names, {panel})});
  } else if (results.find<DataSummary>()) {
    const DataSummary& data = results.get<DataSummary>();
    const plot::BarPanel panel{"rows",
                               plot::Spacing::linear,
                               count_text,
                               {{"", {data.class_counts.begin(), data.class_counts.end()}}}};
    figures.push_back({"classes", title, "The labelled rows that were read.",
                       plot::draw_bars(title, data.classes, {panel})});
  }
}

void add_confusion(const Results& results, Figures& figures) {
  if (results.find<Curve>()) {
    const Curve& curve = results.get<Curve>();
    figures.push_back(confusion_figure(curve.classifier, curve.classes, final_confusion(curve),
                                       fmt::format(", over all repeats at the largest size ({})",
                                                   format_count(curve.sizes.back()))));
  }
  const Assessment* assessment = results.find<Assessment>();
  const Evaluations* evaluations = assessment ? &assessment->reduced : results.find<Evaluations>();
  if (!evaluations) return;
  for (const Evaluation& evaluation : *evaluations) {
    figures.push_back(confusion_figure(
        evaluation.classifier, evaluation.classes,
        confusion_shares(evaluation.confusion.values, evaluation.classes.size()),
        results.find<ReductionRecord>() ? ", after training on the reduced rows" : ""));
  }
}

void add_overlap(const Results& results, Figures& figures) {
  if (!results.find<Overlap>()) return;
  const Overlap& overlap = results.get<Overlap>();
  const std::string title = "The pair confused most: " + format_list(overlap.classes);
  figures.push_back(
      {"overlap", title,
       "A sample of each class, on the numeric features that tell the two apart best. Where the "
       "classes cover each other, more rows will not part them on these features. Marks are moved "
       "a little so that equal rows show, and a heavy tail has a logarithmic axis.",
       plot::draw_scatter_matrix(
           title, {overlap.features, overlap.classes, overlap.values, overlap.labels})});
}

}  // namespace leanset
