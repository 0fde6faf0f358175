#pragma once

#include <array>
#include <cstddef>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "leanset/table.hpp"
#include "parallel/communicator.hpp"
#include "table/counts.hpp"

// How well one feature alone tells a class from the other rows. The test is that of Flood et al.,
// "Bad Design Smells in Benchmark NIDS Datasets" (EuroS&P 2024).

namespace leanset::leaks {

/// Stands for every class but the normal ones.
inline constexpr ClassId all_attacks = no_class;

/// A rule whose `lesser_f1` reaches this gives its class away.
inline constexpr double give_away_f1 = 0.98;

/// Fewer rows than this may share a value by chance.
inline constexpr Weight fewest_on_a_side = 10;

/// The rows that a class is to be told from.
enum class Against { all_others, normal };

/// A range of a feature's numbers, or a few of its values, as a test for one class.
struct Rule {
  std::size_t feature = 0;
  ClassId label = 0;
  /// The class's F1.
  double f1 = 0;
  /// The lower of that and the other rows' F1. A rule that takes every row has a high F1 for a
  /// class that has nearly all of them, so this is what is maximised.
  double lesser_f1 = 0;
  /// Of the class, and of those that it is told from.
  Weight rows = 0;
  Weight other_rows = 0;

  /// It takes the rows whose value is not among those below.
  bool is_negated = false;
  /// How many values it lists, or 0 for a range.
  std::size_t listed = 0;
  /// The first that it lists, or the ends of the range, which are infinite where it is open. A
  /// category is its code. NaN is a missing cell, which comes before all numbers.
  std::array<double, 3> values{};
};

bool has_enough_rows(const Rule& rule);
bool gives_away(const Rule& rule);
void sort_best_first(std::vector<Rule>& rules);

/// The feature's values that the rule takes: "at least 254", "21 or 22", "not tcp".
std::string describe(const Rule& rule, const Column& feature);

/// Each feature's best rule for each class and for all attacks, if its `lesser_f1` reaches
/// `least_f1`. The best come first. All ranks call it, each with its own labelled rows, and all get
/// the same rules.
std::vector<Rule> find_rules(const Communicator& comm, const Table& shard, Against against,
                             double least_f1);

/// Some features, each with the classes to try it for. No classes stand for all.
using Trials = std::map<std::size_t, std::vector<ClassId>>;
std::vector<Rule> find_rules(const Communicator& comm, const Table& shard, const Trials& trials,
                             Against against, double least_f1);

struct RuleSearch {
  /// It gives the classes.
  const Table& table;
  /// For each label of the counts.
  std::span<const ClassId> class_of_label;
  Against against = Against::all_others;
  double least_f1 = 0;
};

/// The same for one feature, from its counts, in the order of the classes.
std::vector<Rule> rules_of_feature(const RuleSearch& search, std::size_t feature,
                                   const Column& column, const Counts& counts,
                                   std::span<const ClassId> classes = {});

}  // namespace leanset::leaks
