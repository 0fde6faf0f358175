#pragma once

#include <span>
#include <string>
#include <vector>

#include "classify/evaluation.hpp"
#include "leanset/report.hpp"

namespace leanset {

/// For rows of accuracy, macro-F, detection accuracy, recall, FPR and the two times.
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
