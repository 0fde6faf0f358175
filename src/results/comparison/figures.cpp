#include <algorithm>
#include <cmath>

#include "classify/metrics.hpp"
#include "report/plot/plots.hpp"
#include "report/text.hpp"
#include "results/comparison/comparison.hpp"

namespace leanset {
namespace {

using plot::Look;

/// A classifier, trained on one training set.
struct Outcome {
  std::string classifier;
  std::string name;
  /// Training sets of one family share a mark.
  std::string family;
  double rows;
  Scores scores;
  double classification_seconds;
};

/// Adds the item if it is new.
std::size_t place_in(std::vector<std::string>& items, const std::string& item) {
  const std::size_t place = std::ranges::find(items, item) - items.begin();
  if (place == items.size()) items.push_back(item);
  return place;
}

void add_assessment(const Source& source, std::vector<Outcome>& outcomes) {
  const Results& results = source.results;
  const Assessment* assessment = results.find<Assessment>();
  if (!assessment || !results.find<ReductionRecord>()) return;
  const ReductionRecord& record = results.get<ReductionRecord>();
  const auto add = [&](const auto& evaluations, const std::string& name, const std::string& family,
                       std::int64_t rows) {
    for (const Evaluation& evaluation : evaluations) {
      outcomes.push_back({evaluation.classifier, source.named(name), family,
                          static_cast<double>(rows), score(evaluation.confusion.values),
                          evaluation.classification_seconds});
    }
  };
  add(assessment->reduced, "reduced", source.named("reduced"), record.rows_after());
  add(assessment->random_sample, "random sample", "random sample", record.rows_after());
  add(assessment->baseline, "no reduction", "no reduction", record.rows_before());
}

void add_comparison(const Source& source, std::vector<Outcome>& outcomes) {
  if (!source.results.find<Comparison>()) return;
  const Comparison& comparison = source.results.get<Comparison>();
  for (std::size_t at = 0; at < comparison.configurations.size(); ++at) {
    const Configuration& each = comparison.configurations[at];
    const std::string family = each.method == ReductionMethod::hdr             ? "HDR"
                               : each.method == ReductionMethod::random_sample ? "random sample"
                                                                               : each.name;
    for (std::size_t by = 0; by < comparison.classifiers.size(); ++by) {
      outcomes.push_back({comparison.classifiers[by], source.named(each.name), source.named(family),
                          static_cast<double>(each.rows), score(comparison.dense_confusion(at, by)),
                          comparison.classification_seconds(at, by)});
    }
  }
}

Figure quality_figure(const std::vector<Outcome>& outcomes) {
  std::vector<std::string> classifiers;
  std::vector<std::string> families;
  std::vector<plot::Chart> charts;
  for (const Outcome& outcome : outcomes) {
    const std::size_t first = 2 * place_in(classifiers, outcome.classifier);
    const std::size_t family = place_in(families, outcome.family);
    for (const std::size_t metric : {0, 1}) {
      if (first + metric == charts.size()) {
        charts.push_back({outcome.classifier, "training rows",
                          metric == 0 ? "macro-F1" : "accuracy", plot::Axis(plot::Spacing::log)});
      }
      const double value = metric == 0 ? outcome.scores.macro_f() : outcome.scores.accuracy();
      charts[first + metric].x.cover({outcome.rows / 1.5, outcome.rows * 1.5});
      charts[first + metric].y.cover_score(value);
      charts[first + metric].traces.push_back(
          {outcome.family, {Look::marks, family}, {outcome.rows}, {value}});
    }
  }
  const std::string title = "Quality against size";
  return {"quality", title,
          "Scores on the test rows. Higher and further left is better; a reduction earns its keep "
          "where it lies above the random sample of its size.",
          plot::draw_charts(title, charts, 2)};
}

Figure time_figure(const std::vector<Outcome>& outcomes) {
  std::vector<std::string> names;
  for (const Outcome& outcome : outcomes) place_in(names, outcome.name);
  std::vector<std::string> classifiers;
  plot::BarPanel panel{"seconds", plot::Spacing::linear, format_seconds};
  for (const Outcome& outcome : outcomes) {
    const std::size_t by = place_in(classifiers, outcome.classifier);
    if (by == panel.series.size()) {
      panel.series.push_back({outcome.classifier, std::vector(names.size(), std::nan(""))});
    }
    panel.series[by].values[place_in(names, outcome.name)] = outcome.classification_seconds;
  }
  const std::string title = "Classification time";
  return {"classification-time", title, "The time to classify all the test rows, once trained.",
          plot::draw_bars(title, names, {panel})};
}

}  // namespace

void draw_outcomes(const Sources& sources, Panels /*panels*/, Figures& figures) {
  std::vector<Outcome> outcomes;
  for (const Source& source : sources) {
    add_assessment(source, outcomes);
    add_comparison(source, outcomes);
  }
  if (outcomes.empty()) return;
  figures.push_back(quality_figure(outcomes));
  figures.push_back(time_figure(outcomes));
}

void draw_volumes(const Results& results, Figures& figures) {
  if (!results.find<Comparison>() || results.find<Comparison>()->volumes.empty()) return;
  const Comparison& comparison = results.get<Comparison>();
  plot::Chart chart{"", "training rows", "seconds", plot::Axis(), plot::Axis()};
  chart.y.cover(0);
  for (std::size_t timed = 0; timed < comparison.timed.size(); ++timed) {
    plot::Trace trace{comparison.timed[timed], {Look::joined_marks, timed}};
    for (std::size_t volume = 0; volume < comparison.volumes.size(); ++volume) {
      trace.x.push_back(static_cast<double>(comparison.volumes[volume]));
      trace.y.push_back(comparison.volume_seconds(volume, timed));
    }
    chart.traces.push_back(std::move(trace));
  }
  const std::string title = "Run time against volume";
  figures.push_back({"run-time", title, "The time to reduce growing parts of the training rows.",
                     plot::draw_charts(title, {chart}, 1)});
}

}  // namespace leanset
