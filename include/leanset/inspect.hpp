#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "leanset/context.hpp"
#include "leanset/data.hpp"
#include "leanset/learner.hpp"
#include "leanset/results.hpp"

// Two looks at the data itself: `inspect` describes it, and `audit` searches it for faults.

namespace leanset {

struct FeatureProfile {
  std::string name;
  FeatureKind kind = FeatureKind::numeric;
  std::int64_t distinct_values = 0;
  /// In rows of the file, whatever their weights. Infinite cells are among the missing ones.
  std::int64_t missing_cells = 0;
  double minimum = 0;
  double maximum = 0;
  /// The share of rows whose class is the commonest at their value, and is so in another row too.
  /// A number that only one row has goes by the next smaller number.
  double accuracy_alone = 0;
  /// It avoids nine in ten of the errors of always naming the largest class.
  bool gives_label_away = false;
  /// It does the same where the only classes are normal and attack.
  bool gives_attacks_away = false;
};

struct ClassProfile {
  std::string name;
  std::int64_t distinct_rows = 0;
  /// Those whose features also occur with another class.
  Weight conflicting_rows = 0;
};

struct Inspection {
  std::vector<FeatureProfile> features;
  std::vector<ClassProfile> classes;
  /// Rows that equal an earlier row in every feature and the class.
  Weight repeated_rows = 0;
  Weight conflicting_rows = 0;
};

/// A feature that alone tells a class from all the other rows.
struct GiveAway {
  std::string feature;
  /// Empty for all attacks together.
  std::string class_name;
  /// The feature's values in that class, such as "at least 254".
  std::string rule;
  double f1 = 0;
};

/// What the values of labelled data show. Any workflow that reads such data adds it to its results,
/// unless it is empty.
struct Leaks {
  /// Left out, as their values show them to be no measurements. They are in DataSummary::left_out.
  std::vector<std::string> columns;
  /// These stay features. Each class's best one comes before any class's second best.
  std::vector<GiveAway> give_aways;
};

/// Says what was read, and what was left out. The results have a DataSummary and an Inspection.
Results inspect(const Input& input, const ReadOptions& options = {}, const Context& context = {});

struct AuditOptions {
  /// The audit trains several models, and judges labels by their scores.
  static constexpr ForestOptions default_forest{.trees = 50, .smooth_leaves = true};

  /// Without `order_by` and `group_by`, the columns of times and of hosts are looked for.
  ReadOptions reading;
  /// Rows to compare with the input. They need no labels.
  Input test;
  LearnerPtr learner = make_forest(default_forest);
  std::uint64_t seed = 1;
  /// Where to write the RowFindings, if anywhere: a .csv or .csv.gz file, or "-" for standard
  /// output.
  std::string export_path;
};

/// The last three are about rows of AuditOptions::test, and the others about rows of the input.
enum class RowFault : std::uint8_t {
  suspect_label,
  absurd_value,
  conflict,
  ambiguous,
  also_in_test,
  duplicate,
  near_duplicate,
  also_in_training,
  unseen_label,
  absurd_test_value,
};
inline constexpr std::array<std::string_view, 10> row_fault_names{
    "suspect_label", "absurd_value",   "conflict",         "ambiguous",    "also_in_test",
    "duplicate",     "near_duplicate", "also_in_training", "unseen_label", "absurd_test_value"};

struct RowFinding {
  /// The row's position, from 0, among the data rows of its files, and its "file:line".
  std::int64_t source_row = 0;
  std::string source;
  RowFault finding = RowFault::duplicate;
  std::string class_name;
  /// The likelier class, or the feature that has an absurd value. It may be empty.
  std::string suggested;
  /// The chance that the label is wrong, the distance to a near-duplicate, or the absurd value.
  double score = std::numeric_limits<double>::quiet_NaN();
  /// The position of the row that it repeats or conflicts with, or -1.
  std::int64_t other_row = -1;
};
/// By kind, and then by position, but with the likeliest wrong labels first. A row may have
/// several.
using RowFindings = std::vector<RowFinding>;

/// Its counts are of rows in the files, whatever their weights.
struct ClassAudit {
  std::string name;
  std::int64_t rows = 0;
  std::int64_t distinct_rows = 0;
  /// The distinct rows that are no near-duplicate.
  std::int64_t different_rows = 0;
  std::int64_t conflicting_rows = 0;
  std::int64_t suspect_rows = 0;
  std::int64_t ambiguous_rows = 0;
  /// In cross-validation, with each distinct row tested once.
  double f_measure = 0;
};

/// A value that many normal rows have and next to no attack has, or the other way round.
struct MarkerValue {
  std::string feature;
  std::string value;
  /// The shares of the normal rows, and of the attacks, that have it.
  double normal_share = 0;
  double attack_share = 0;
};

/// Each class's F1 on random test rows, and in a harder test. Distinct rows count once.
struct HarderTest {
  static constexpr std::string_view without_features = "without_features";
  static constexpr std::string_view later_traffic = "later_traffic";
  static constexpr std::string_view unseen_hosts = "unseen_hosts";
  static constexpr std::string_view test_file = "test_file";

  /// One of those four.
  std::string name;
  /// The features that were left out, or the column that split the rows.
  std::vector<std::string> columns;
  /// By class. One that has no test row has NaN.
  std::vector<double> usual_f_measure;
  std::vector<double> f_measure;
  std::vector<Weight> test_rows;
};

struct FeatureDrift {
  std::string name;
  /// The largest gap between the two files' shares of a range, or of a set of categories.
  double distance = 0;
  bool has_moved = false;
};

/// How the test rows differ from the training rows, whatever their labels.
struct Drift {
  /// The rows that were drawn from each side.
  std::int64_t rows = 0;
  /// The area under the ROC curve of a model that tells the two apart: 0.5 if it cannot.
  double auc = 0.5;
  /// That area, or a feature's distance, is beyond chance and large enough to matter.
  bool is_found = false;
  /// The largest distance first.
  std::vector<FeatureDrift> features;
};

struct Audit {
  std::string classifier;
  /// The folds of the cross-validation. There are none if no row can be spared for testing.
  int folds = 0;
  std::vector<ClassAudit> classes;
  /// If not, the model is too seldom both sure and right for any label to be called suspect.
  bool can_judge_labels = false;
  /// These two tell attacks from normal rows, or without a normal class each class from the rest.
  /// The first has each class's best feature, if any reaches an F1 of 0.5. The second has all that
  /// give a class away, the best first.
  std::vector<GiveAway> best_features;
  std::vector<GiveAway> give_aways;
  /// The commonest first.
  std::vector<MarkerValue> markers;
  std::vector<HarderTest> tests;
  std::optional<Drift> drift;
};

/// Finds what would make a score untrue. The results have a DataSummary, an Audit and RowFindings,
/// and with test rows a TestDataSummary and any UnseenLabels.
Results audit(const Input& input, const AuditOptions& options = {}, const Context& context = {});

}  // namespace leanset
