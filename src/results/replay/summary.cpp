#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

#include "base/option_name.hpp"
#include "curve/replay.hpp"
#include "fit/collect.hpp"
#include "report/text.hpp"
#include "results/forecast/scores.hpp"
#include "results/replay/replay.hpp"
#include "results/replay/wording.hpp"
#include "table/split.hpp"

namespace leanset {
namespace {

using Targets = std::vector<LabelTarget>;

constexpr std::size_t longest_name = 28;
constexpr std::size_t most_lines = 20;

/// What the text is made from.
struct Facts {
  const LabelBudget& budget;
  const Curve& curve;
  const Replay& replay;
  /// Of the picked rows.
  Points points;

  double pool_rows() const { return static_cast<double>(rows_in_pool(points)); }
  bool can_judge(std::size_t series) const {
    return is_average(points, series) ||
           points.held_out[series] >= static_cast<double>(fewest_test_rows);
  }
  std::string name(std::size_t series) const {
    const std::string& own = points.series[series];
    return is_average(points, series) ? "the " + own + " average" : shorten(own, longest_name);
  }
  std::string names(const Targets& targets) const {
    std::vector<std::string> all;
    all.reserve(targets.size());
    for (const LabelTarget& target : targets) all.push_back(name(target.series));
    return format_list(all, 3);
  }
};

Targets those_that(Targets targets, auto test) {
  std::erase_if(targets, [&](const LabelTarget& target) { return !test(target); });
  return targets;
}

/// The classes that need most picks come first, and the averages last.
Targets hardest_first(const Facts& facts) {
  Targets targets = facts.budget.targets;
  std::ranges::stable_sort(targets, {}, [&](const LabelTarget& target) {
    const auto& [estimate, lower, upper] = target.picked;
    return std::tuple(is_average(facts.points, target.series), !facts.can_judge(target.series),
                      -std::fmin(std::isnan(estimate) ? upper : estimate, HUGE_VAL));
  });
  return targets;
}

TextTable targets_table(const Facts& facts, const Targets& targets) {
  const bool given = facts.budget.targets_are_given;
  TextTable table{{"class", "rows", "whole pool", "target", "picked", "random", "saving"}};
  for (const auto& [series, score, picked, random] : targets) {
    auto& row = table.rows.emplace_back();
    row = {shorten(facts.points.series[series], longest_name),
           is_average(facts.points, series) ? "" : format_rounded(facts.points.available[series]),
           format_fixed(facts.budget.whole_pool[series]),
           given ? fmt::to_string(score) : format_fixed(score)};
    if (!facts.can_judge(series)) {
      row.insert(row.end(), {"-", "-", "-"});
      continue;
    }
    const std::string saving = saving_in_words(picked, random);
    row.insert(row.end(),
               {labels_in_brief(picked, facts.pool_rows()),
                labels_in_brief(random, facts.pool_rows()), saving.empty() ? "-" : saving});
  }
  return table;
}

/// What it takes to meet all the targets, which that way of labelling meets one by one.
LabelsNeeded for_all(const Targets& targets, LabelsNeeded LabelTarget::* way) {
  const auto most = [&](const LabelTarget& target) {
    const LabelsNeeded& labels = target.*way;
    return std::isnan(labels.estimate) ? labels.upper : labels.estimate;
  };
  LabelsNeeded all = std::ranges::max(targets, {}, most).*way;
  for (const LabelTarget& target : targets) {
    const LabelsNeeded& own = target.*way;
    all.lower = std::max(all.lower, own.lower);
    if (!std::isnan(all.estimate))
      all.upper = std::isnan(own.upper) || own.upper > all.upper ? own.upper : all.upper;
  }
  return all;
}

std::string comparison_text(const Facts& facts, const Targets& asked) {
  const Targets met = those_that(
      asked, [](const LabelTarget& one) { return is_met(one.picked) && is_met(one.random); });
  if (met.empty()) return "";
  std::string goal =
      fmt::format("To meet {} of the {} targets", met.size(), facts.budget.targets.size());
  if (!facts.budget.targets_are_given) {
    goal = "To bring the macro average there";
  } else if (met.size() == 1) {
    goal = fmt::format("To bring {} to {}", facts.name(met.front().series), met.front().score);
  } else if (met.size() == facts.budget.targets.size()) {
    goal = "To meet every target";
  }
  return fmt::format(
      "{} takes {}, or {}.", goal,
      labels_in_full(for_all(met, &LabelTarget::picked), facts.pool_rows(), "picked labels"),
      labels_in_full(for_all(met, &LabelTarget::random), facts.pool_rows(), "random ones"));
}

/// A sample can beat the whole pool, as when it has more of the rare classes for its size.
std::string beyond_pool_text(const Facts& facts, const Targets& asked) {
  const auto is_beyond = [&](const LabelTarget& one) {
    return facts.budget.whole_pool[one.series] < one.score;
  };
  const Targets beyond = those_that(asked, is_beyond);
  if (beyond.empty()) return "";
  const Targets passed =
      those_that(beyond, [](const LabelTarget& one) { return is_met(one.picked); });
  const std::string text =
      fmt::format("Labelling the whole pool leaves {} below the target", facts.names(beyond));
  if (passed.empty()) return text + ", so more picks from it cannot be counted on.";
  return fmt::format(
      "{}. The picked rows met it for {}, but more labels may lose that.", text,
      passed.size() == beyond.size() ? (beyond.size() == 1 ? "it" : "them") : facts.names(passed));
}

std::string found_text(const Facts& facts) {
  const auto rounded = [&](double labels) {
    return format_rounded(std::fmin(rounded_up(std::round(labels)), facts.pool_rows()));
  };
  const std::string random = rounded(facts.budget.random_to_find_all);
  if (std::isnan(facts.budget.picked_to_find_all)) {
    return fmt::format(
        "Not every replay had found every class after {} labels; at random that takes {} on "
        "average.",
        format_count(facts.curve.sizes.back()), random);
  }
  return fmt::format("To find every class takes {} picked labels on average, or {} random ones.",
                     rounded(facts.budget.picked_to_find_all), random);
}

/// The two ways' scores at the budget's sizes, for each of these series.
TextTable scores_table(const Facts& facts, std::string corner, std::span<const std::size_t> shown) {
  const LabelBudget& budget = facts.budget;
  TextTable table{{std::move(corner)}};
  for (const std::int64_t size : budget.sizes) table.header.push_back("at " + format_count(size));
  for (const std::size_t series : shown) {
    for (const auto& [way, scores] :
         {std::pair("picked", &budget.picked), {"random", &budget.random}}) {
      auto& row = table.rows.emplace_back();
      row.push_back(shown.size() == 1 ? way : fmt::format("{}, {}", budget.series[series], way));
      for (std::size_t size = 0; size < budget.sizes.size(); ++size)
        row.push_back(format_fixed((*scores)(size, series)));
    }
  }
  return table;
}

void add_caveats(const Facts& facts, const Targets& targets, Summary& summary) {
  std::vector<std::string> unjudged;
  for (std::size_t series = 0; series < facts.points.series.size(); ++series) {
    if (!facts.can_judge(series) && facts.points.held_out[series] > 0)
      unjudged.push_back(facts.name(series));
  }
  if (!unjudged.empty()) {
    summary.caveat(fmt::format(
        "With under {} test rows, {} cannot be judged, and {} the macro average unsteady.",
        fewest_test_rows, format_list(unjudged, 3), unjudged.size() == 1 ? "makes" : "make"));
  }
  const auto last = static_cast<double>(facts.curve.sizes.back());
  const bool ends_early = std::ranges::any_of(targets, [&](const LabelTarget& one) {
    return facts.can_judge(one.series) && std::isnan(one.picked.estimate) &&
           one.picked.upper > last;
  });
  const bool forecasts = facts.budget.sizes.back() > facts.curve.sizes.back();
  if (ends_early || forecasts) {
    summary.caveat(fmt::format(
        "The replay ends at {} labels{}; {} takes it further.", format_rounded(last),
        forecasts ? ", and picked scores past that are forecasts" : "", option_name("sizes")));
  }
  summary.caveat(fmt::format(
      "From {} of pick after {} random labels, tested on {} whose labels are not counted.",
      format_count(facts.curve.repeats(), "replay", "replays"), labels_after(0),
      format_count(facts.curve.fixed_test_rows, "other row", "other rows")));
  if (facts.points.pool_rows > 0) {
    summary.caveat(fmt::format(
        "The pool is a random sample of the {}, and picking from them all may do better; {} sets "
        "its size.",
        size_in_words(facts.points, static_cast<double>(facts.points.total)),
        option_name("pool-rows")));
  }
  const std::string untested = untested_text(facts.points);
  if (!untested.empty()) summary.caveat(untested);
}

void add_answer(const Facts& facts, const Targets& targets, Summary& summary) {
  const LabelBudget& budget = facts.budget;
  const std::string pool = size_in_words(facts.points, facts.pool_rows());
  summary.answer(
      budget.targets_are_given
          ? fmt::format("Labels needed for the target {}, from a pool of {}.",
                        score_in_words(facts.points), pool)
          : fmt::format("Labels needed to bring {} within {} of what the whole pool gives ({}).",
                        score_in_words(facts.points), LabelBudget::default_shortfall, pool));
  std::size_t classes = 0;
  const Targets shown = those_that(targets, [&](const LabelTarget& one) {
    return is_average(facts.points, one.series) || ++classes <= most_lines;
  });
  if (!shown.empty()) summary.answer(targets_table(facts, shown));

  const std::size_t macro = macro_series(budget);
  const Targets asked = those_that(targets, [&](const LabelTarget& one) {
    return budget.targets_are_given ? facts.can_judge(one.series) : one.series == macro;
  });
  std::vector<std::string> sentences{comparison_text(facts, asked), beyond_pool_text(facts, asked),
                                     found_text(facts)};
  if (classes > most_lines)
    sentences.push_back(
        fmt::format("The details have {} more targets.", format_count(classes - most_lines)));
  std::erase(sentences, "");
  summary.answer(fmt::to_string(fmt::join(sentences, " ")));
  summary.answer(scores_table(facts, "macro " + metric_in_words(facts.points), {&macro, 1}));
  add_caveats(facts, targets, summary);
}

TextTable ranges_table(const Facts& facts, const Targets& targets) {
  TextTable table{{"class", "target", "picked", "range", "random", "range"}};
  const double pool = facts.pool_rows();
  for (const auto& [series, score, picked, random] : targets) {
    if (!facts.can_judge(series)) continue;
    table.rows.push_back({facts.points.series[series], format_fixed(score),
                          labels_in_brief(picked, pool), labels_range(picked, pool),
                          labels_in_brief(random, pool), labels_range(random, pool)});
  }
  return table;
}

TextTable found_table(const Facts& facts) {
  const Grid<std::int64_t>& found_at = facts.replay.found_at;
  TextTable table{{"class", "rows", "replays that found it", "picked", "random"}};
  for (std::size_t own = 0; own < facts.curve.classes.size(); ++own) {
    const auto rows = static_cast<double>(classes_in_pool(facts.curve)[own]);
    if (rows == 0) continue;
    std::vector<double> labels;
    for (std::size_t repeat = 0; repeat < found_at.shape[0]; ++repeat) {
      if (found_at(repeat, own) > 0) labels.push_back(static_cast<double>(found_at(repeat, own)));
    }
    table.rows.push_back(
        {facts.curve.classes[own], format_rounded(rows), format_count(std::ssize(labels)),
         format_rounded(labels.size() == found_at.shape[0] ? defined_mean(labels) : undefined),
         format_rounded((facts.pool_rows() + 1) / (rows + 1))});
  }
  return table;
}

}  // namespace

void summarise_replay(const Results& results, Summary& summary) {
  const auto* budget = results.find<LabelBudget>();
  if (!budget || !results.find<Curve>() || !results.find<Replay>()) return;
  const Curve& curve = results.get<Curve>();
  const Facts facts{*budget, curve, results.get<Replay>(), curve_points(curve, budget->metric)};
  const Targets targets = hardest_first(facts);
  add_answer(facts, targets, summary);

  summary.heading("Picked beside random labelling");
  summary.paragraph(
      "The labels needed. A range runs from a replay that is one standard deviation better than "
      "the mean to one that is as much worse. It holds for these test rows.");
  summary.table(ranges_table(facts, targets));
  summary.paragraph(
      fmt::format("The mean {} at some numbers of labels:", metric_in_words(facts.points)));
  std::vector<std::size_t> all_series(budget->series.size());
  std::iota(all_series.begin(), all_series.end(), 0);
  summary.table(scores_table(facts, "class", all_series));
  summary.paragraph("The mean labels until a class's first row is found:");
  summary.table(found_table(facts));
}

}  // namespace leanset
