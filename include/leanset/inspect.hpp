#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "leanset/context.hpp"
#include "leanset/data.hpp"
#include "leanset/results.hpp"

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

}  // namespace leanset
