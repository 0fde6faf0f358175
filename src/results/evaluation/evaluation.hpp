#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "classify/metrics.hpp"
#include "leanset/evaluate.hpp"
#include "results/part.hpp"
#include "table/normal.hpp"

namespace leanset {

void lay_out_evaluations(const ArchiveLayout& root, Results& results);
void lay_out_failures(const ArchiveLayout& root, Results& results);
void summarise_failures(const Results& results, Summary& summary);
void summarise_evaluations(const Results& results, Summary& summary);
void draw_evaluations(const Results& results, Figures& figures);

// What other parts use of these.

/// A subgroup for each classifier.
void lay_out_by_classifier(const ArchiveLayout& group, Evaluations& evaluations);

/// `which_rows` ends the sentence "Percent of each class's test rows".
Figure confusion_figure(const std::string& classifier, const std::vector<std::string>& classes,
                        const ByClassPair& shares, const std::string& which_rows);
Figure confusion_figure(const Evaluation& evaluation, const std::string& which_rows);

/// For rows of accuracy, macro-F1, detection accuracy, recall, FPR and the two times.
TextTable headline_table(const std::string& title);
void add_headlines(const std::string& name, const Evaluation& evaluation, TextTable& table);

/// Each class's precision, recall and F1. If some test rows have a duplicate in training, the F1
/// of the others is given too.
TextTable class_table(const Evaluation& evaluation);

/// A caveat on those with no row in the confusion matrix, if there are any.
void name_untested_classes(const std::vector<std::string>& classes,
                           std::span<const Weight> confusion, Summary& summary);

/// Says how many test rows have no duplicate in training, and names the classes that one side
/// lacks.
void describe_test_rows(const Evaluation& evaluation, Summary& summary);

/// The test rows of one class.
Weight tested_rows(const Evaluation& evaluation, std::size_t label);
Weight normal_test_rows(const Evaluation& evaluation);

/// The classes that have test rows, by rising F1. Of equal ones, the larger is first.
std::vector<std::size_t> classes_worst_first(std::span<const Weight> confusion);

struct WorstClass {
  /// Shortened. It is "-" if no class has a test row.
  std::string name;
  double f1;
};
WorstClass worst_class(const std::vector<std::string>& classes, std::span<const Weight> confusion);

// At the evaluation's operating point. A share is NaN if there is no point, or no row to count.

/// The share of a class's test rows that raise an alert.
double alert_share(const Evaluation& evaluation, std::size_t label);
/// The same for all normal classes together, and for all attacks.
double achieved_fpr(const Evaluation& evaluation);
double recall_at_fpr(const Evaluation& evaluation);
/// Whether nothing raises an alert because too many normal rows have the highest score. It happens
/// to a model whose scores are few, such as 1-NN.
bool has_tied_scores(const Evaluation& evaluation);
/// A caveat, if the normal test rows are too few to measure the rate.
void warn_of_few_normal_rows(const Evaluation& evaluation, Summary& summary);
/// The same for a count of normal test rows. `where` follows those words: " at the largest size".
void warn_of_few_normal_rows(Weight normal, double fpr, std::string_view where, Summary& summary);
/// A rate that the user chose: 0.001 as "0.1%".
std::string format_rate(double share);

/// The short answer of `evaluate`.
void answer_evaluations(const Evaluations& evaluations, Summary& summary);

}  // namespace leanset
