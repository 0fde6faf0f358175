#include "report/plot/plots.hpp"
#include "report/text.hpp"
#include "results/audit/audit.hpp"
#include "results/audit/harder_tests.hpp"

namespace leanset {
namespace {

std::string format_score(double score) {
  return format_fixed(score, 2);
}

plot::BarSeries counts_of(const Audit& audit, std::string label,
                          std::int64_t ClassAudit::* member) {
  plot::BarSeries series{std::move(label)};
  for (const ClassAudit& one : audit.classes)
    series.values.push_back(static_cast<double>(one.*member));
  return series;
}

void draw_drift(const Drift& drift, Figures& figures) {
  constexpr std::size_t most_shown = 20;
  std::vector<std::string> names;
  plot::BarSeries series;
  for (const FeatureDrift& one : drift.features) {
    if (names.size() == most_shown) break;
    names.push_back(one.name);
    series.values.push_back(one.distance);
    series.stands_out.push_back(one.has_moved);
  }
  const std::string title = "Drift of each feature";
  figures.push_back(
      {"drift", title,
       "The largest distances between training and test rows. A grey one is small, or may be "
       "chance.",
       plot::draw_bars(title, names,
                       {{"distance", plot::Spacing::linear, format_score, {series}}})});
}

}  // namespace

void draw_audit(const Results& results, Figures& figures) {
  const auto* audit = results.find<Audit>();
  if (!audit) return;
  std::vector<std::string> classes;
  classes.reserve(audit->classes.size());
  for (const ClassAudit& one : audit->classes) classes.push_back(one.name);

  const plot::BarPanel rows{"rows",
                            plot::Spacing::log,
                            format_rounded,
                            {counts_of(*audit, "as read", &ClassAudit::rows),
                             counts_of(*audit, "distinct", &ClassAudit::distinct_rows),
                             counts_of(*audit, "really different", &ClassAudit::different_rows)}};
  std::string title = "Really different rows";
  figures.push_back({"different_rows", title,
                     "Each class's rows, without its duplicates, and without near-duplicates too.",
                     plot::draw_bars(title, classes, {rows})});

  for (const HarderTest& test : audit->tests) {
    const plot::BarPanel scores{"F1",
                                plot::Spacing::linear,
                                format_score,
                                {{"usual", test.usual_f_measure}, {"here", test.f_measure}}};
    title = "F1 " + title_of(test);
    figures.push_back(
        {test.name, title,
         "The usual score is that of cross-validation on random rows. A class without "
         "test rows has no bar.",
         plot::draw_bars(title, classes, {scores})});
  }
  if (audit->drift) draw_drift(*audit->drift, figures);
}

}  // namespace leanset
