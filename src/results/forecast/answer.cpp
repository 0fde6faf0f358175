#include "results/forecast/answer.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <utility>

#include "base/option_name.hpp"
#include "report/text.hpp"
#include "results/forecast/scores.hpp"

namespace leanset {
namespace {

std::string title(const Points& points, const TextTable& table) {
  std::string score = score_in_words(points);
  score.front() = static_cast<char>(std::toupper(static_cast<unsigned char>(score.front())));
  const auto total = static_cast<double>(points.total);
  std::string now = total_in_words(points, total);
  if (!points.knows_total) {
    now = "the largest size, " + size_in_words(points, total);
  } else if (std::ranges::max(points.held_out) > 0) {
    now = size_in_words(points, total) + " to train on";
  }
  const bool has_rough = std::ranges::any_of(table.rows, [](const auto& cells) {
    return std::any_of(cells.begin() + 1, cells.end(),
                       [](const std::string& cell) { return cell.starts_with('~'); });
  });
  return fmt::format("{}, now ({}) and with more. Brackets hold 90% intervals{}.", score, now,
                     has_rough ? ", and ~ marks a rough forecast" : "");
}

/// "20%", or "20% to 54%".
std::string share_range(double least, double most) {
  const std::string lower = format_percent(least, least < 0.01 ? 1 : 0);
  const std::string upper = format_percent(most, most < 0.01 ? 1 : 0);
  return lower == upper ? lower : fmt::format("{} to {}", lower, upper);
}

std::string unseen_text(const Points& points, const Lines& lines) {
  const Lines own = lines_with(points, lines, {Finding::unseen_attacks});
  if (own.empty() || points.unseen_share.empty()) {
    const Lines named =
        lines_with(points, lines, {Finding::absorbs_unseen_attacks, Finding::not_in_training});
    if (named.empty()) return "";
    return fmt::format(
        "More of the same rows will not be enough for {}: the test rows hold attacks that training "
        "lacks, so label some of those.",
        names_of(points, named, 4));
  }
  const auto share = [&](const Line& line) { return points.unseen_share[line.series]; };
  const auto [least, most] = std::ranges::minmax(own, {}, share);
  return fmt::format(
      "More of the same rows will not be enough for {}: {} of {} test rows are attacks that "
      "training lacks, so label some of those.",
      names_of(points, own, 4), share_range(share(least), share(most)),
      own.front().series == own.back().series ? "its" : "their");
}

std::string too_few_text(const Analysis& analysis, const Lines& lines) {
  constexpr std::size_t most_named = 4;
  const Points& points = analysis.points;
  Lines few = lines_with(points, lines, {Finding::too_few_test_rows});
  few.erase(std::ranges::unique(few, {}, &Line::series).begin(), few.end());
  if (few.empty()) return "";
  const auto tested = [&](const Line& line) {
    return standing_of(analysis.forecast, line.series).test_rows;
  };
  // Without a fixed test set, each repeat tests on other rows of the class.
  const bool repeats_help = std::ranges::any_of(few, [&](const Line& line) {
    return points.knows_total && points.held_out[line.series] == 0 &&
           test_rows_wanted(analysis.forecast, line) < points.available[line.series];
  });
  const std::string advice =
      repeats_help ? fmt::format(" More {} would test on more.", option_name("repeats")) : "";
  if (few.size() > most_named) {
    const auto [least, most] = std::ranges::minmax(few, {}, tested);
    return fmt::format("Too few test rows for a verdict: {} classes have {}{} each.{}",
                       format_count(few.size()),
                       tested(least) == tested(most) ? "" : format_rounded(tested(least)) + " to ",
                       format_rounded(tested(most)), advice);
  }
  std::vector<std::string> counts;
  for (const Line& line : few) {
    counts.push_back(
        fmt::format("{} has {}", name_of(points, line.series), format_rounded(tested(line))));
  }
  return fmt::format("Too few test rows for a verdict: {}.{}", format_list(counts), advice);
}

/// Each class once, if its standing passes a test. An average follows from its classes.
Lines classes_that(const Analysis& analysis, Lines lines, auto test) {
  std::erase_if(lines, [&](const Line& line) {
    return !test(standing_of(analysis.forecast, line.series)) ||
           (is_average(analysis.points, line.series) && !is_average(analysis.points, 0));
  });
  lines.erase(std::ranges::unique(lines, {}, &Line::series).begin(), lines.end());
  return lines;
}

std::string later_drop_text(const Analysis& analysis, Lines lines) {
  const Points& points = analysis.points;
  std::erase_if(lines, [&](const Line& line) {
    return line.need && later_score(points, line.series) >= line.need->score;
  });
  Lines worse =
      classes_that(analysis, lines, [](const Standing& own) { return own.is_worse_later; });
  if (worse.empty() || points.later.empty()) return "";
  std::ranges::stable_sort(worse, {}, [&](const Line& line) {
    return std::fmin(points.later[line.series] - analysis.forecast.current[line.series], 0.0);
  });
  std::vector<std::string> drops;
  for (const Line& line : worse) {
    drops.push_back(fmt::format("{}{} to {}", name_of(points, line.series),
                                drops.empty() ? " drops" : "",
                                format_fixed(points.later[line.series], 2)));
  }
  return fmt::format(
      "On later traffic, {}{}; more of the same rows will not mend that, so label newer traffic.",
      format_list(drops, 3), drops.size() > 3 ? " by less" : "");
}

std::string later_column_text(const Points& points) {
  if (points.later.empty()) return "";
  return fmt::format(
      "'later' trains on each class's earlier rows by '{}', and tests on its latest.",
      points.time_column);
}

std::string fall_text(const Analysis& analysis, const Lines& lines) {
  const Points& points = analysis.points;
  const Lines falling = classes_that(
      analysis, lines, [](const Standing& own) { return !std::isnan(own.falls_from); });
  if (falling.empty()) return "";
  const std::size_t series = falling.front().series;
  const std::vector<Point> known = points_up_to(points, series, analysis.fits.fit_to);
  const auto best =
      std::ranges::find(known, standing_of(analysis.forecast, series).falls_from, &Point::size);
  if (best == known.end()) return "";
  std::string text =
      fmt::format("The curve of {} falls, from {} at {} to {} at {}", name_of(points, series),
                  format_fixed(best->mean), total_in_words(points, best->size),
                  format_fixed(known.back().mean), format_rounded(known.back().size));
  if (falling.size() > 1) {
    text += fmt::format(", and it is the same with {}",
                        names_of(points, {falling.begin() + 1, falling.end()}, 2));
  }
  return text + "; try another classifier, or check the labels.";
}

std::string distance_text(const Analysis& analysis) {
  const Points& points = analysis.points;
  if (points.pool_rows > 0) {
    return fmt::format(
        "The curve was measured on a random sample of {} rows, so 'now' is a forecast too. "
        "A larger {} makes it surer.",
        format_count(points.pool_rows), option_name("pool-rows"));
  }
  if (analysis.fits.fit_to >= points.total / 2) return "";
  return fmt::format("'now' is a forecast too, from sizes up to {} of the rows.",
                     relative_size(points, analysis.fits.fit_to));
}

std::string sampled_test_text(const Points& points) {
  if (points.sampled_test.empty() || points.pool_rows > 0) return "";
  return fmt::format(
      "The scores are from a random sample of the test rows. A larger {} tests more.",
      option_name("pool-rows"));
}

std::string threshold_text(const Points& points) {
  if (points.fpr.empty()) return "";
  return fmt::format(
      "Normal traffic has no score: the threshold is set so that {} of its test rows raise an "
      "alert.",
      points.fpr);
}

/// The two sentences that matter most follow the table. A further warning becomes a note, and the
/// other sentences say no more than the table does.
void add_sentences(const Analysis& analysis, const Lines& lines, Summary& summary) {
  constexpr std::size_t most_sentences = 2;
  struct Sentence {
    std::string text;
    bool is_warning = false;
  };
  const auto [overall, rows_needed, out_of_reach] = conclude(analysis, lines);
  std::vector<std::string> shown;
  for (const auto& [text, is_warning] :
       {Sentence{overall}, Sentence{unseen_text(analysis.points, lines), true},
        Sentence{rows_needed}, Sentence{out_of_reach},
        Sentence{later_drop_text(analysis, lines), true},
        Sentence{fall_text(analysis, lines), true}}) {
    if (text.empty()) continue;
    if (shown.size() < most_sentences) {
      shown.push_back(text);
    } else if (is_warning) {
      summary.caveat(text);
    }
  }
  if (!shown.empty()) summary.answer(fmt::to_string(fmt::join(shown, " ")));
}

}  // namespace

void add_answer(const Analysis& analysis, Summary& summary) {
  const Points& points = analysis.points;
  const Lines lines = find_lines(analysis);
  TextTable table = answer_table(analysis, lines);
  summary.answer(title(points, table));
  summary.answer(std::move(table));
  add_whole_table(analysis, lines, summary);

  add_sentences(analysis, lines, summary);
  for (const std::string& caveat :
       {too_few_text(analysis, lines), later_column_text(points), untested_text(points),
        distance_text(analysis), sampled_test_text(points), threshold_text(points)}) {
    if (!caveat.empty()) summary.caveat(caveat);
  }
}

}  // namespace leanset
