#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "report/text.hpp"
#include "results/forecast/answer.hpp"
#include "results/forecast/scores.hpp"
#include "results/forecast/verdicts.hpp"

namespace leanset {
namespace {

/// "9 of the 16 classes have reached 0.95". While some are open, none is said to have failed.
std::string count_reached(const Points& points, const Lines& targets, const Lines& reached,
                          std::optional<double> shared, bool some_are_open) {
  if (reached.size() == targets.size()) {
    const auto rows = [](const Line& line) { return line.need->rows; };
    return fmt::format("{} target is met from {}", targets.size() == 1 ? "The" : "Every",
                       total_in_words(points, rows(std::ranges::max(reached, {}, rows))));
  }
  const auto is_class = [&](const Line& line) { return !is_average(points, line.series); };
  const bool by_class = shared && std::ranges::all_of(targets, is_class);
  const std::string subject =
      reached.empty() && targets.size() == 2
          ? fmt::format("Neither {}", by_class ? "class" : "target")
          : fmt::format("{} of the {} {}", reached.empty() ? "None" : format_count(reached.size()),
                        format_count(targets.size()), by_class ? "classes" : "targets");
  const bool one = reached.size() <= 1;
  const char* verb = by_class ? (one ? "has" : "have") : (one ? "is" : "are");
  if (reached.empty() && some_are_open) verb = by_class ? "is known to have" : "is known to be";
  return by_class ? fmt::format("{} {} reached {}", subject, verb, *shared)
                  : fmt::format("{} {} met", subject, verb);
}

std::string not_later_text(const Points& points, const Lines& reached) {
  const std::size_t failing = lines_with(points, reached, {Finding::reached_but_not_later}).size();
  if (failing == 0) return "";
  if (failing == reached.size()) return ", but not on later traffic";
  return fmt::format(", but {} of them {} on later traffic", format_count(failing),
                     failing == 1 ? "fails" : "fail");
}

/// One sentence on how many targets are met, are likely to be, and are still open.
std::string tally_text(const Points& points, const Lines& targets, std::optional<double> shared) {
  const Lines reached =
      lines_with(points, targets,
                 {Finding::reached, Finding::reached_but_not_later, Finding::reached_but_falls});
  const Lines likely = lines_with(points, targets, {Finding::likely_reached});
  const Lines open = lines_with(
      points, targets, {Finding::too_few_test_rows, Finding::too_few_examples, Finding::too_close});
  if (open.size() == targets.size()) {
    if (open.size() == 1) {
      return fmt::format("It is too early to tell whether {} reaches {}.",
                         name_of(points, open.front().series), open.front().need->score);
    }
    return "It is too early to tell whether any target is met.";
  }
  const std::string enough =
      "rows that you have should be enough for " + names_of(points, likely, 2);
  if (likely.size() == targets.size()) return "The " + enough + ".";
  if (targets.size() == 1 && reached.empty()) return "";
  std::string text =
      count_reached(points, targets, reached, shared, !open.empty() || !likely.empty()) +
      not_later_text(points, reached);
  if (!likely.empty()) text += "; the " + enough;
  if (!open.empty()) {
    text += fmt::format("; for {} it is too early to tell",
                        open.size() == 1 && shared ? name_of(points, open.front().series)
                                                   : format_count(open.size()));
  }
  return text + ".";
}

/// Of the targets that more rows should meet, the one that needs most.
std::string rows_needed_text(const Points& points, const Lines& targets) {
  const Lines reachable = lines_with(points, targets, {Finding::needs_rows});
  if (reachable.empty()) return "";
  const Line most =
      std::ranges::max(reachable, {}, [](const Line& line) { return line.need->rows; });
  const Need& need = *most.need;
  const std::string name = name_of(points, most.series);
  const std::string opening = fmt::format("To reach {}, {} needs{}", need.score, name,
                                          reachable.size() == 1 ? "" : " the most:");
  const std::string doubt = std::isnan(need.rows_upper) ? ", and it may never get there" : "";
  if (need.counted.empty() || !points.grown_class.empty()) {
    return fmt::format("{} {} (there are {}){}.", opening, total_range(points, need),
                       format_rounded(need.have), doubt);
  }
  return fmt::format("{} {} rows of its own (it has {}), which at today's mix takes {}{}.", opening,
                     counted_range(points, need), format_rounded(need.have),
                     total_range(points, need), doubt);
}

/// Of two classes, each can only be confused with the other.
bool is_confusion_telling(const Points& points) {
  return std::ranges::count_if(points.available, [](double rows) { return !std::isnan(rows); }) > 2;
}

std::string out_of_reach_text(const Points& points, const Lines& targets) {
  const Lines level = lines_with(points, targets, {Finding::levels_off});
  const Lines named =
      level.empty() ? lines_with(points, targets, {Finding::may_never_reach}) : level;
  if (named.empty()) return "";
  const std::string text =
      fmt::format("More rows alone {} enough for {}",
                  level.empty() ? "may not be" : "are unlikely to be", names_of(points, named, 2));
  const Need& first = *named.front().need;
  const Need& last = *named.back().need;
  if (first.confused_with.empty() || !is_confusion_telling(points)) return text + ".";
  if (named.size() == 2 && first.confused_with == last.series &&
      last.confused_with == first.series) {
    return text + ", which are confused with each other.";
  }
  return fmt::format("{}; {} is confused most with {}.", text,
                     first.series == last.series ? "it" : "the first", first.confused_with);
}

/// Where rows would buy little, the features or the labels hold the worst class back.
std::string confusion_text(const Analysis& analysis, const Line& worst) {
  const std::string& other = analysis.points.confused_with[worst.series];
  if (other.empty() || analysis.forecast.current[worst.series] > 1 - worthwhile_gain) return "";
  if (!is_confusion_telling(analysis.points)) return "";
  return fmt::format("; the worst of those, {}, is confused most with {}",
                     name_of(analysis.points, worst.series), other);
}

std::string gain_text(const Analysis& analysis, const Lines& lines) {
  const Points& points = analysis.points;
  const Outlook& asked = analysis.forecast.asked;
  const std::size_t size = asked.sizes.size() - 1;
  const std::string more =
      fmt::format("{} the rows ({})", relative_size(points, asked.sizes[size]),
                  total_in_words(points, static_cast<double>(asked.sizes[size])));
  if (!lines_with(points, lines, {Finding::no_rise_so_far}).empty()) {
    return "No score has clearly risen over the larger sizes, so more of the same rows may not "
           "help.";
  }
  const Lines gaining = lines_with(points, lines, {Finding::gains});
  if (gaining.empty()) {
    const Lines level = lines_with(points, lines, {Finding::gains_little});
    if (level.empty()) return "";
    return fmt::format("With {}, {} should gain under {}{}.", more,
                       level.size() == 1 ? name_of(points, level.front().series)
                                         : format_count(level.size()) + " classes",
                       worthwhile_gain,
                       level.size() == 1 ? "" : confusion_text(analysis, level.front()));
  }
  const std::size_t most = std::ranges::max(gaining, {}, [&](const Line& line) {
                             return last_gain(analysis.forecast, line.series);
                           }).series;
  return fmt::format("With {}, {} should {} from {} to {} ({} to {}).", more, name_of(points, most),
                     gaining.size() > 1 ? "gain most," : "rise",
                     format_fixed(analysis.forecast.current[most]),
                     format_fixed(asked.estimate(size, most)),
                     format_fixed(asked.lower(size, most)), format_fixed(asked.upper(size, most)));
}

}  // namespace

Conclusions conclude(const Analysis& analysis, const Lines& lines) {
  const Points& points = analysis.points;
  Lines targets = lines;
  std::erase_if(targets, [](const Line& line) { return line.need == nullptr; });
  if (targets.empty()) return {.overall = gain_text(analysis, lines)};
  return {.overall = tally_text(points, targets, shared_target(points, lines)),
          .rows_needed = rows_needed_text(points, targets),
          .out_of_reach = out_of_reach_text(points, targets)};
}

}  // namespace leanset
