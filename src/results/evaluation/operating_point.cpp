#include <fmt/format.h>

#include <cmath>

#include "report/text.hpp"
#include "results/evaluation/evaluation.hpp"

namespace leanset {
namespace {

/// Over the classes from `first` to `end`.
double alert_share(const Evaluation& evaluation, std::size_t first, std::size_t end) {
  const auto& point = evaluation.operating_point;
  if (!point || std::isnan(point->threshold) || end > point->alerts.size()) return NAN;
  Weight alerts = 0;
  Weight tested = 0;
  for (std::size_t label = first; label < end; ++label) {
    alerts += point->alerts[label];
    tested += tested_rows(evaluation, label);
  }
  return tested > 0 ? static_cast<double>(alerts) / static_cast<double>(tested) : NAN;
}

}  // namespace

double alert_share(const Evaluation& evaluation, std::size_t label) {
  return alert_share(evaluation, label, label + 1);
}

double achieved_fpr(const Evaluation& evaluation) {
  return alert_share(evaluation, 0, evaluation.normal_classes());
}

double recall_at_fpr(const Evaluation& evaluation) {
  return alert_share(evaluation, evaluation.normal_classes(), evaluation.classes.size());
}

bool has_tied_scores(const Evaluation& evaluation) {
  return evaluation.operating_point && evaluation.operating_point->threshold == 1 &&
         recall_at_fpr(evaluation) == 0;
}

std::string format_rate(double share) {
  return fmt::format("{:g}%", 100 * share);
}

void warn_of_few_normal_rows(Weight normal, double fpr, std::string_view where, Summary& summary) {
  // A rate that rests on k false alarms is uncertain by 1 / sqrt(k) of itself: a third, at ten.
  constexpr double enough_alarms = 10;
  const auto rows_for = [&](double alarms) { return std::ceil(alarms / fpr * (1 - 1e-12)); };
  if (static_cast<double>(normal) >= rows_for(enough_alarms)) return;
  if (static_cast<double>(normal) < rows_for(1)) {
    summary.caveat(fmt::format(
        "Too few normal test rows{} to measure {} FPR: one false alarm needs {}, and there are {}. "
        "The recall given is that at no false alarm.",
        where, format_rate(fpr), format_rounded(rows_for(1)), format_count(normal)));
  } else {
    summary.caveat(fmt::format("With {}{}, the recall at {} FPR is rough; {} would steady it.",
                               format_count(normal, "normal test row", "normal test rows"), where,
                               format_rate(fpr), format_rounded(rows_for(enough_alarms))));
  }
}

void warn_of_few_normal_rows(const Evaluation& evaluation, Summary& summary) {
  if (!evaluation.operating_point || evaluation.classes.empty()) return;
  warn_of_few_normal_rows(normal_test_rows(evaluation), evaluation.operating_point->fpr, "",
                          summary);
}

}  // namespace leanset
