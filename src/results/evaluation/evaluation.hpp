#pragma once

#include <span>
#include <string>
#include <vector>

#include "classify/metrics.hpp"
#include "leanset/evaluate.hpp"
#include "results/part.hpp"

namespace leanset {

void lay_out_evaluations(const ArchiveLayout& root, Results& results);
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

/// Each class's precision, recall and F, with the F of novel rows where that differs.
TextTable class_table(const Evaluation& evaluation);

/// Those with no row in the confusion matrix, if there are any.
void name_untested_classes(const std::vector<std::string>& classes,
                           std::span<const Weight> confusion, Summary& summary);

/// Says how many test rows are novel, and names the classes that one side lacks.
void describe_test_rows(const Evaluation& evaluation, Summary& summary);

}  // namespace leanset
