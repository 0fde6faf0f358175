#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/option_name.hpp"
#include "classify/detector/held_out.hpp"
#include "leanset/unlabelled.hpp"
#include "report/text.hpp"
#include "results/alerts/alerts.hpp"

namespace leanset {
namespace {

constexpr std::size_t most_answered_classes = 16;

/// Two significant digits: "0.094%"
std::string format_two_digits(double share) {
  if (std::isnan(share) || share <= 0 || share >= 0.1) return format_percent(share, 0);
  return format_percent(share, std::min(-1 - static_cast<int>(std::floor(std::log10(share))), 12));
}

/// The true rate above the k-th highest of many scores is, over its mean, a gamma variable of shape
/// k and mean 1. This is its quantile, by the approximation of Wilson and Hilferty (1931).
double true_rate(const AlertThreshold& threshold, double normal_quantile) {
  const double k = static_cast<double>(threshold.rows_above) + 1;
  const double root = 1 - 1 / (9 * k) + normal_quantile / (3 * std::sqrt(k));
  return std::min(threshold.expected_fpr * root * root * root, 1.0);
}

/// The classes that were predicted, the commonest first.
TextTable class_table(const Alerts& alerts, std::size_t most) {
  std::vector<std::size_t> order(alerts.classes.size());
  std::iota(order.begin(), order.end(), 0);
  std::erase_if(order, [&](std::size_t at) { return alerts.predicted[at] == 0; });
  std::ranges::stable_sort(order, std::greater(), [&](auto at) { return alerts.predicted[at]; });
  TextTable table{{"predicted", "rows"}};
  if (alerts.has_normal_class) table.header.emplace_back("alerts");
  const auto add = [&](std::string name, Weight rows, Weight raised) {
    table.rows.push_back({std::move(name), format_count(rows), format_count(raised)});
    table.rows.back().resize(table.header.size());
  };
  const std::size_t listed = order.size() > most ? most - 1 : order.size();
  Weight other_rows = 0;
  Weight other_alerts = 0;
  for (std::size_t place = 0; place < order.size(); ++place) {
    const std::size_t at = order[place];
    if (place < listed) {
      add(alerts.classes[at], alerts.predicted[at], alerts.alerts[at]);
    } else {
      other_rows += alerts.predicted[at];
      other_alerts += alerts.alerts[at];
    }
  }
  if (other_rows > 0)
    add(fmt::format("{} others", order.size() - listed), other_rows, other_alerts);
  return table;
}

std::string threshold_rows(const AlertThreshold& threshold) {
  const std::string rows = format_count(threshold.normal_rows, "normal row", "normal rows");
  switch (threshold.source) {
    case ThresholdRows::random:
      return rows + " that were drawn at random";
    case ThresholdRows::unpicked:
      return rows + " that were not picked";
    case ThresholdRows::latest:
      return "the latest " + rows;
    case ThresholdRows::by_group:
      return rows + " of groups that the model had not seen";
    case ThresholdRows::calibration:
      return fmt::format("{} of {}", rows, option_name("calibrate"));
    case ThresholdRows::all:
      break;
  }
  return rows + " that were held out in turn";
}

bool is_split(const AlertThreshold& threshold) {
  return threshold.source == ThresholdRows::latest || threshold.source == ThresholdRows::by_group;
}

bool rests_on_picked_rows(const Results& results, const AlertThreshold& threshold) {
  const auto* const data = results.find<DataSummary>();
  return data != nullptr && data->picked_rows > 0 &&
         (is_split(threshold) || threshold.source == ThresholdRows::all);
}

std::string name_threshold(const AlertThreshold& threshold) {
  return fmt::format("The threshold is an attack score of {}, from {}.",
                     format_general(threshold.score), threshold_rows(threshold));
}

/// Picked rows are no sample of the traffic, so they give no rate to expect.
void explain_biased_threshold(const AlertThreshold& threshold, Summary& summary) {
  summary.answer(fmt::format(
      "{} Picked rows are among them, and are harder than most traffic, so the false alarms may be "
      "far fewer than {}, at the cost of missed attacks.",
      name_threshold(threshold), format_two_digits(threshold.fpr)));
  summary.caveat(fmt::format(
      "That rate needs at least {} that were not picked. Label more random rows, or give ordinary "
      "normal traffic to {}.",
      format_count(normal_rows_needed(threshold.fpr), "normal row", "normal rows"),
      option_name("calibrate")));
}

/// Whether the new rows' share is well below the other, and by four standard errors of a
/// difference.
bool new_rows_are_easier(const ScoreComparison& comparison, const AlertThreshold& threshold,
                         double quiet_rows) {
  const double share = comparison.held_out_share;
  const double variance =
      share * (1 - share) * (1 / static_cast<double>(threshold.normal_rows) + 1 / quiet_rows);
  return share - comparison.new_share > std::max(0.15 * share, 4 * std::sqrt(variance));
}

/// Rows that `reduce` chose have no mark, so only their scores show that they are hard ones.
void explain_high_threshold(const AlertThreshold& threshold, const ScoreComparison& comparison,
                            Summary& summary) {
  summary.answer(fmt::format(
      "{} They look more like attacks than the new rows do, so the false alarms may be far fewer "
      "than {}, at the cost of missed attacks.",
      name_threshold(threshold), format_two_digits(threshold.fpr)));
  summary.caveat(fmt::format(
      "Among rows without an alert, {} of those normal rows score above {}, but only {} of the new "
      "rows. That happens if they were chosen, as by reduce, or the traffic has changed. Give "
      "normal traffic that is like the new rows to {}.",
      format_two_digits(comparison.held_out_share), format_general(comparison.lower_quartile),
      format_two_digits(comparison.new_share), option_name("calibrate")));
}

void explain_threshold(const AlertThreshold& threshold, double quiet_rows, Summary& summary) {
  constexpr double z = 1.645;
  const double rate = threshold.expected_fpr;
  summary.answer(fmt::format(
      "{} Of normal traffic like them, {} will raise an alert (90% range: {} to {}), which here "
      "would be about {} false alarms.",
      name_threshold(threshold), format_two_digits(rate),
      format_two_digits(true_rate(threshold, -z)), format_two_digits(true_rate(threshold, z)),
      format_rounded(quiet_rows * rate / (1 - rate))));
}

/// Why the rate may differ from the one that was asked for.
void qualify_threshold(const AlertThreshold& threshold, Summary& summary) {
  if (threshold.unlabelled_rows > 0) {
    summary.caveat(fmt::format(
        "{} has {} without a label, taken to be normal. Any attacks there raise the threshold, so "
        "that attacks are missed{}.",
        option_name("calibrate"), format_count(threshold.unlabelled_rows, "row", "rows"),
        threshold.score > 0.5 ? ", and so high a threshold suggests that there are some" : ""));
  } else if (threshold.source == ThresholdRows::all && threshold.score > 0.5) {
    // Missed attacks can hide that the new rows are easier, so a high threshold is a sign too.
    summary.caveat(fmt::format(
        "If the training rows were chosen, as by reduce, the threshold is too high for ordinary "
        "traffic. Then give some of that to {}.",
        option_name("calibrate")));
  }
  if (is_split(threshold)) {
    summary.caveat(
        "The range treats the rows as independent, so it is too narrow if they come from few hosts "
        "or in bursts.");
  }
  if (threshold.expected_fpr < 0.75 * threshold.fpr) {
    summary.caveat(fmt::format(
        "The normal rows are too few, or have too many copies, to come nearer to {} from below.",
        format_two_digits(threshold.fpr)));
  }
  if (threshold.score == 0) {
    summary.caveat(
        "Fewer normal rows than that have an attack score above 0, so the most unusual rows at 0 "
        "raise an alert too.");
  } else if (threshold.score == 1 && threshold.unlabelled_rows == 0) {
    summary.caveat(fmt::format(
        "More normal rows than that have the attack score 1, so only the most unusual rows at 1 "
        "raise an alert. Try another {}.",
        option_name("classifier")));
  }
}

}  // namespace

void summarise_alerts(const Results& results, Summary& summary) {
  const auto* const alerts = results.find<Alerts>();
  if (alerts == nullptr) return;
  const Weight raised = std::reduce(alerts->alerts.begin(), alerts->alerts.end());
  const std::string scored = fmt::format(
      "Scored {} with {}", format_count(alerts->rows, "row", "rows"), alerts->classifier);
  summary.answer(alerts->has_normal_class
                     ? fmt::format("{}: {}.", scored, format_count(raised, "alert", "alerts"))
                     : scored + ".");
  TextTable table = class_table(*alerts, most_answered_classes);
  if (!table.rows.empty()) summary.answer(std::move(table));

  const double quiet_rows = static_cast<double>(alerts->rows) - static_cast<double>(raised);
  if (alerts->threshold && rests_on_picked_rows(results, *alerts->threshold)) {
    explain_biased_threshold(*alerts->threshold, summary);
  } else if (alerts->threshold && alerts->comparison && alerts->threshold->unlabelled_rows == 0 &&
             new_rows_are_easier(*alerts->comparison, *alerts->threshold, quiet_rows)) {
    explain_high_threshold(*alerts->threshold, *alerts->comparison, summary);
  } else if (alerts->threshold) {
    explain_threshold(*alerts->threshold, quiet_rows, summary);
    qualify_threshold(*alerts->threshold, summary);
  } else if (alerts->has_normal_class) {
    summary.caveat(fmt::format(
        "Each row that is predicted to be an attack raises an alert, and how many are false was "
        "not measured. To choose that, give {}.",
        option_name("fpr")));
  } else {
    summary.caveat(fmt::format(
        "No class is known to be normal, so there are no attack scores or alerts. Name it with {}.",
        option_name("normal")));
  }
  if (alerts->rows_with_unseen_values > 0) {
    summary.caveat(
        fmt::format("{} a category that no training row has.",
                    format_count(alerts->rows_with_unseen_values, "row has", "rows have")));
  }
  if (!alerts->word_counts.empty()) {
    const Weight cells = std::reduce(alerts->word_counts.begin(), alerts->word_counts.end());
    summary.caveat(fmt::format(
        "{} taken to be missing, in {}, where the training rows have only numbers. If the values "
        "there are categories, use {}.",
        format_count(cells, "word was", "words were"), format_list(alerts->features_with_words, 3),
        option_name("nominal")));
  }

  TextTable whole = class_table(*alerts, alerts->classes.size());
  const bool is_long = whole.rows.size() > most_answered_classes;
  const int models = alerts->threshold ? alerts->threshold->models : 1;
  if (is_long || models > 1) summary.heading("Prediction");
  if (models > 1) {
    summary.paragraph(fmt::format(
        "There are {} models. Each left out a part of the normal rows, and scored that part and a "
        "part of the new rows.",
        models));
  }
  if (is_long) summary.table(std::move(whole));
}

}  // namespace leanset
