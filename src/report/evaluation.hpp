#pragma once

#include <string>
#include <vector>

#include "leanset/classify/evaluation.hpp"
#include "leanset/report/summary.hpp"

namespace leanset {

/// Accuracy, macro-F, detection accuracy, recall, FPR and the two times, as part of a table's row.
std::vector<std::string> headline_header();
std::vector<std::string> headline_cells(const Evaluation& evaluation);

/// Each class's precision, recall and F, with the F of novel rows where that differs.
TextTable class_table(const Evaluation& evaluation);

/// Says how many test rows are novel, and names the classes that only the test rows have.
void describe_test_rows(const Evaluation& evaluation, Summary& summary);

}  // namespace leanset
