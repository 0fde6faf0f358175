#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "base/option_name.hpp"
#include "reduce/promise.hpp"
#include "report/text.hpp"
#include "results/evaluation/evaluation.hpp"
#include "results/reduction/losses.hpp"
#include "results/reduction/reduction.hpp"

namespace leanset {
namespace {

/// A loss is put down to the noise of the test rows unless it passes its limit by so many errors.
constexpr double errors_of_noise = 2;
constexpr std::size_t most_losses_named = 3;
constexpr std::size_t name_width = 18;

struct RowCounts {
  Weight before = 0;
  std::int64_t after = 0;
};

RowCounts count_rows(const std::vector<ClassRows>& classes) {
  RowCounts counts;
  for (const ClassRows& rows : classes) {
    counts.before += rows.before;
    counts.after += rows.after;
  }
  return counts;
}

/// What either search was asked for, and whether it found it.
struct Request {
  std::string classifier;
  Promise promise;
  std::optional<std::int64_t> max_rows;
  bool was_met = false;

  bool makes_promise() const { return was_met && !max_rows; }
};

std::optional<Request> request_in(const Results& results) {
  if (const auto* rows = results.find<RowSearch>()) {
    return Request{
        rows->classifier, {rows->max_loss, rows->fpr}, rows->max_rows, rows->chosen.has_value()};
  }
  const auto* search = results.find<Search>();
  if (!search) return std::nullopt;
  return Request{search->classifier,
                 {search->max_loss, search->fpr},
                 search->max_rows,
                 search->candidates[search->chosen].keeps_promise};
}

std::string size_in_words(const Results& results, RowCounts rows) {
  const auto* record = results.find<ReductionRecord>();
  if (!record && rows.after == rows.before)
    return fmt::format("All {} training rows are kept.", format_count(rows.before));
  const double ratio = static_cast<double>(rows.before) / rows.after;
  const std::string text = fmt::format(
      "{} became {}, {}x fewer", format_count(rows.before, "training row", "training rows"),
      format_count(rows.after),
      ratio < 100 ? format_fixed(ratio, 1) : format_rounded(std::floor(ratio)));
  if (!record) return text + ". They are rows of the input, as they were.";
  return fmt::format(
      "{}, with {} of {}{}.", text, format_count(std::ssize(record->features)),
      format_count(std::ssize(results.get<DataSummary>().features), "feature", "features"),
      record->options.originals ? "" : ", and bins in place of numbers");
}

std::string request_in_words(const Request& request, const Results& results) {
  if (request.max_rows) {
    return fmt::format("The search looked for the best {} for {}, and promises nothing of them.",
                       format_count(*request.max_rows, "row", "rows"), request.classifier);
  }
  if (request.was_met) {
    return fmt::format("The search checked them for {} on validation rows, with {} {:g}.",
                       request.classifier, option_name("max-loss"), request.promise.max_loss);
  }
  const auto* rows = results.find<RowSearch>();
  if (rows && rows->steps.empty())
    return "There are too few distinct rows, times or groups to check a smaller set on.";
  return fmt::format("No reduction kept the promise for {} on validation rows{}.",
                     request.classifier, rows ? "" : ", so this is the one that came nearest");
}

/// The losses past their limits by so many standard errors. False alarms come first, as several
/// classes can show one and the same mistake, and then the clearest losses.
std::string losses_in_words(std::vector<Loss> losses, double errors, double fpr) {
  std::erase_if(losses, [&](const Loss& loss) { return !loss.exceeds(errors); });
  std::ranges::stable_sort(losses, std::greater(), [](const Loss& loss) {
    return std::pair(loss.criterion == Criterion::false_positive_rate, loss.errors_past_limit());
  });
  std::vector<std::string> changes;
  changes.reserve(losses.size());
  for (const Loss& loss : losses) changes.push_back(change_in_words(loss, fpr));
  return changes.empty() ? "" : format_list(changes, most_losses_named);
}

/// Returns a sentence to end the first paragraph with, unless the promise is contradicted.
std::string check_promise(const std::vector<Loss>& losses, double fpr, Summary& summary) {
  if (const std::string broken = losses_in_words(losses, errors_of_noise, fpr); !broken.empty()) {
    const std::string text = fmt::format(
        "The test rows contradict the promise, by more than their noise: {}. A smaller {} keeps "
        "more rows.",
        broken, option_name("max-loss"));
    summary.answers.insert(summary.answers.begin(), {Summary::Kind::paragraph, text, {}});
    return "";
  }
  const std::string doubtful = losses_in_words(losses, 0, fpr);
  if (doubtful.empty()) return " On the test rows too, every loss is within its limit.";
  return fmt::format(" On the test rows {}, which is past the limit but within their noise.",
                     doubtful);
}

double measured_rate(const Evaluation& evaluation) {
  return evaluation.operating_point ? evaluation.operating_point->fpr : NAN;
}

/// A sentence on the clear losses of a reduction that promised nothing, if there are any.
std::string harm_in_words(const Assessment& assessment) {
  const Evaluation& first = assessment.reduced.front();
  const std::string harm =
      losses_in_words(assessment.losses, errors_of_noise, measured_rate(first));
  if (harm.empty()) return "";
  return fmt::format(" This harms {}: on the test rows {}.", first.classifier, harm);
}

struct Headline {
  double accuracy;
  double macro_f;
  double false_positive_rate;
  double recall_at_fpr;
  /// A class that no training row has scores 0 however the rows are reduced, so it is passed over.
  WorstClass worst{"-", NAN};
};

Headline headline_of(const Evaluation& evaluation) {
  const auto& cells = evaluation.confusion.values;
  const Scores scores = score(cells);
  Headline headline{scores.accuracy(), scores.macro_f(),
                    score_detection(cells, evaluation.normal_classes()).false_positive_rate,
                    recall_at_fpr(evaluation)};
  for (const std::size_t label : classes_worst_first(cells)) {
    if (evaluation.training_counts[label] == 0) continue;
    headline.worst = {shorten(evaluation.classes[label], name_width), scores.f_measure[label]};
    break;
  }
  return headline;
}

TextTable headline_table(const Assessment& assessment, std::size_t at, RowCounts rows) {
  const Evaluation& reduced = assessment.reduced[at];
  TextTable table{{reduced.classifier, "rows", "accuracy", "macro-F1"}};
  if (reduced.has_normal_class) table.header.emplace_back("FPR");
  if (reduced.operating_point) table.header.push_back(recall_name(reduced.operating_point->fpr));
  table.header.insert(table.header.end(), {"worst class", "F1"});
  const auto add = [&](const std::string& name, std::int64_t count, const Evaluations& list) {
    if (list.empty()) return;
    const Headline own = headline_of(list[at]);
    auto& cells = table.rows.emplace_back(std::vector{
        name, format_count(count), format_percent(own.accuracy), format_fixed(own.macro_f)});
    if (reduced.has_normal_class) cells.push_back(format_percent(own.false_positive_rate));
    if (reduced.operating_point) cells.push_back(format_percent(own.recall_at_fpr));
    cells.insert(cells.end(), {own.worst.name, format_fixed(own.worst.f1)});
  };
  add("reduced", rows.after, assessment.reduced);
  add("all rows", rows.before, assessment.baseline);
  add("random sample", rows.after, assessment.random_sample);
  add("capped classes", rows.after, assessment.capped_classes);
  return table;
}

/// Where a control is better than the reduction by more than the default promise would allow.
std::vector<std::string> criteria_lost_to(const Evaluation& control, const Evaluation& reduced) {
  const Headline theirs = headline_of(control);
  const Headline ours = headline_of(reduced);
  std::vector<std::string> lost;
  const auto compare = [&](Criterion criterion, double Headline::* score) {
    const Loss loss{.criterion = criterion,
                    .all_rows = theirs.*score,
                    .reduced = ours.*score,
                    .allowed = allowed_loss(criterion, theirs.*score, Promise().max_loss)};
    if (loss.exceeds()) lost.push_back(criterion_name(loss, measured_rate(reduced)));
  };
  compare(Criterion::macro_f, &Headline::macro_f);
  compare(Criterion::false_positive_rate, &Headline::false_positive_rate);
  compare(Criterion::recall_at_fpr, &Headline::recall_at_fpr);
  return lost;
}

/// A sentence for each classifier with which a control does better.
std::vector<std::string> compare_with_controls(const Assessment& assessment) {
  const std::pair<std::string_view, const Evaluations*> controls[] = {
      {"the random sample", &assessment.random_sample},
      {"the capped classes", &assessment.capped_classes}};
  std::vector<std::string> sentences;
  for (std::size_t at = 0; at < assessment.reduced.size(); ++at) {
    const Evaluation& reduced = assessment.reduced[at];
    std::vector<std::string> defeats;
    for (const auto& [name, control] : controls) {
      if (control->empty()) continue;
      const std::vector<std::string> lost = criteria_lost_to((*control)[at], reduced);
      if (!lost.empty()) defeats.push_back(fmt::format("to {} in {}", name, format_list(lost)));
    }
    if (defeats.empty()) continue;
    sentences.push_back(fmt::format("With {}, the reduction loses {}.", reduced.classifier,
                                    fmt::join(defeats, ", and ")));
  }
  return sentences;
}

void explain_no_recall(const Assessment& assessment, Summary& summary) {
  for (const Evaluations* list : {&assessment.reduced, &assessment.baseline,
                                  &assessment.random_sample, &assessment.capped_classes}) {
    const auto tied = std::ranges::find_if(*list, has_tied_scores);
    if (tied == list->end()) continue;
    summary.caveat(fmt::format(
        "Where the recall is 0, over {} of the normal rows have the highest attack score, so no "
        "threshold can give that FPR.",
        format_rate(measured_rate(*tied))));
    return;
  }
}

/// Unlike a rare class, such a class may be much of what is kept.
void explain_unvalidated_classes(const Results& results, Summary& summary) {
  const auto* search = results.find<RowSearch>();
  if (!search || !search->chosen || search->max_rows) return;
  std::vector<std::string> names = search->kept_whole;
  std::erase_if(names, [&](const std::string& name) {
    return std::ranges::count(search->steps.front().losses, name, &Loss::class_name) > 0;
  });
  if (names.empty()) return;
  summary.caveat(fmt::format(
      "Kept whole, with too few rows, times or groups to set any aside for validation: {}.",
      format_list(names)));
}

std::string advice_to_search() {
  return fmt::format(" With {}, a search finds how few rows keep the scores.", option_name("auto"));
}

}  // namespace

void answer_reduction(const Results& results, Summary& summary) {
  const RowCounts rows = count_rows(*rows_by_class_in(results));
  const std::optional<Request> request = request_in(results);
  const auto* assessment = results.find<Assessment>();
  std::string text = size_in_words(results, rows);
  if (request) text += " " + request_in_words(*request, results);
  explain_unvalidated_classes(results, summary);
  if (!assessment || assessment->reduced.empty()) {
    summary.answer(text);
    summary.caveat(fmt::format(
        "There were no test rows: {} or {} measures what the reduction costs.{}",
        option_name("holdout"), option_name("test"), request ? "" : advice_to_search()));
    return;
  }
  const std::vector<std::string> defeats = compare_with_controls(*assessment);
  if (!request || !request->makes_promise()) {
    const std::string harm = harm_in_words(*assessment);
    text += harm;
    if (!request && (!harm.empty() || !defeats.empty())) text += advice_to_search();
  } else if (!assessment->losses.empty()) {
    text += check_promise(assessment->losses, request->promise.fpr, summary);
  }
  summary.answer(text);
  for (std::size_t at = 0; at < assessment->reduced.size(); ++at) {
    summary.answer(headline_table(*assessment, at, rows));
  }
  for (const std::string& defeat : defeats) summary.caveat(defeat);
  warn_of_few_normal_rows(assessment->baseline.front(), summary);
  explain_no_recall(*assessment, summary);
}

}  // namespace leanset
