// A rule with TP true and FP false positives reaches an F1 of t if (2 - t) TP - t FP is at least
// t times the class's rows. So for a given t each value has a gain, the best range is a maximum
// subarray (Kadane), and the best list has the values of the highest gain. Repeating that with t as
// the F1 that was found converges on the best rule in a few steps (Dinkelbach, 1967).

#include "leaks/rules.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

#include "base/joined.hpp"
#include "base/number_text.hpp"

namespace leanset::leaks {
namespace {

/// A longer list of numbers would only memorise the rows.
constexpr std::size_t most_listed_numbers = 12;

/// A value that some of a class's rows have.
struct OwnValue {
  Code code;
  Weight own;
  /// The rows that the class is compared with, at lower values and at this one.
  Weight others_before;
  Weight others;
};

struct Target {
  std::vector<OwnValue> values;
  Weight rows = 0;
  Weight other_rows = 0;
};

struct Selection {
  Weight true_positives = 0;
  Weight false_positives = 0;
  bool is_range = false;
  /// Places in the target's values: the ends of a range, or all that are listed.
  std::vector<std::size_t> places;
};

double f1_of(Weight right, Weight errors) {
  return right == 0 ? 0 : 2.0 * right / (2.0 * right + errors);
}

Weight count_errors(const Target& target, const Selection& taken) {
  return target.rows - taken.true_positives + taken.false_positives;
}

/// The F1 of the side that has fewer rows.
double smaller_side_f1(const Target& target, const Selection& taken) {
  if (taken.places.empty()) return 0;
  return f1_of(target.rows <= target.other_rows ? taken.true_positives
                                                : target.other_rows - taken.false_positives,
               count_errors(target, taken));
}

/// What a true positive gains, and a false one loses.
struct Gains {
  double own;
  double other;

  double of(const OwnValue& value) const { return own * value.own - other * value.others; }
};

Selection best_range(const Target& target, Gains gains) {
  const std::vector<OwnValue>& values = target.values;
  std::size_t first = 0;
  std::size_t last = 0;
  double best = -HUGE_VAL;
  double sum = 0;
  for (std::size_t at = 0, start = 0; at < values.size(); ++at) {
    if (at > 0) {
      const OwnValue& before = values[at - 1];
      sum -= gains.other * (values[at].others_before - before.others_before - before.others);
    }
    if (sum <= 0) start = at;
    sum = std::max(sum, 0.0) + gains.of(values[at]);
    if (sum > best) std::tie(best, first, last) = std::tuple(sum, start, at);
  }
  Selection range{.is_range = true, .places = {first, last}};
  for (std::size_t at = first; at <= last; ++at) range.true_positives += values[at].own;
  range.false_positives =
      values[last].others_before + values[last].others - values[first].others_before;
  return range;
}

Selection best_list(const Target& target, Gains gains, std::size_t most) {
  Selection list;
  std::vector<std::size_t>& places = list.places;
  places.reserve(target.values.size());
  for (std::size_t at = 0; at < target.values.size(); ++at) {
    if (gains.of(target.values[at]) > 0) places.push_back(at);
  }
  if (places.size() > most) {
    std::ranges::nth_element(places, places.begin() + most, {}, [&](std::size_t at) {
      return std::pair(-gains.of(target.values[at]), at);
    });
    places.resize(most);
    std::ranges::sort(places);
  }
  for (const std::size_t at : places) {
    list.true_positives += target.values[at].own;
    list.false_positives += target.values[at].others;
  }
  return list;
}

/// Nothing if no selection reaches `least_f1`.
Selection maximise(const Target& target, double least_f1, auto select) {
  Selection best;
  for (double f1 = std::clamp(least_f1, 1e-6, 1.0);;) {
    Selection next =
        select(target.rows <= target.other_rows ? Gains{2 - f1, f1} : Gains{f1, 2 - f1});
    f1 = smaller_side_f1(target, next);
    if (f1 < least_f1 || f1 <= smaller_side_f1(target, best)) return best;
    best = std::move(next);
  }
}

Selection best_selection(const Target& target, bool is_numeric, double least_f1) {
  if (target.rows == 0 || target.other_rows == 0) return {};
  auto most = static_cast<std::size_t>(std::sqrt(target.rows));
  if (is_numeric) most = std::min(most, most_listed_numbers);
  Selection list =
      maximise(target, least_f1, [&](Gains gains) { return best_list(target, gains, most); });
  if (!is_numeric) return list;
  const Selection range =
      maximise(target, least_f1, [&](Gains gains) { return best_range(target, gains); });
  return smaller_side_f1(target, list) > smaller_side_f1(target, range) ? list : range;
}

/// One for each class, and then one for all attacks. A normal class is always compared with all
/// the other rows.
std::vector<Target> make_targets(const RuleSearch& search, const Counts& counts,
                                 std::span<const char> is_wanted) {
  const Table& table = search.table;
  struct Rows {
    Weight all = 0;
    Weight normal = 0;
  };
  std::vector<Target> targets(table.classes.size() + 1);
  const auto others_of = [&](std::size_t target, Rows rows, Weight own) {
    return search.against == Against::normal && !table.is_normal(target) ? rows.normal
                                                                         : rows.all - own;
  };
  Rows before;
  for (auto first = counts.begin(), end = first; first != counts.end(); first = end) {
    Rows here;
    for (; end != counts.end() && end->code == first->code; ++end) {
      here.all += end->weight;
      if (table.is_normal(search.class_of_label[end->label])) here.normal += end->weight;
    }
    const auto add = [&](std::size_t place, const Count& count) {
      Target& target = targets[place];
      if (target.values.empty() || target.values.back().code != count.code) {
        target.values.push_back({count.code, 0, others_of(place, before, target.rows), 0});
      }
      OwnValue& value = target.values.back();
      value.own += count.weight;
      value.others = others_of(place, here, value.own);
      target.rows += count.weight;
    };
    for (const Count& count : std::span(first, end)) {
      const ClassId label = search.class_of_label[count.label];
      if (is_wanted[label]) add(label, count);
      if (table.has_normal_class && !table.is_normal(label) && is_wanted.back())
        add(table.classes.size(), count);
    }
    before = {before.all + here.all, before.normal + here.normal};
  }
  for (std::size_t place = 0; place < targets.size(); ++place) {
    targets[place].other_rows = others_of(place, before, targets[place].rows);
  }
  return targets;
}

/// If it is negated, it is a rule for the target's other rows.
Rule make_rule(const Target& target, const Selection& taken, const Column& column,
               const Counts& counts, bool is_negated) {
  const Weight errors = count_errors(target, taken);
  const double own_f1 = f1_of(taken.true_positives, errors);
  const double others_f1 = f1_of(target.other_rows - taken.false_positives, errors);
  Rule rule{.f1 = is_negated ? others_f1 : own_f1,
            .lesser_f1 = std::min(own_f1, others_f1),
            .rows = is_negated ? target.other_rows : target.rows,
            .other_rows = is_negated ? target.rows : target.other_rows,
            .is_negated = is_negated};
  const auto code_at = [&](std::size_t at) { return target.values[taken.places[at]].code; };
  for (std::size_t at = 0; at < std::min(taken.places.size(), rule.values.size()); ++at) {
    const Code code = code_at(at);
    rule.values[at] = code == missing_code  ? NAN
                      : column.is_numeric() ? column.numbers[code]
                                            : code;
  }
  if (!taken.is_range || code_at(0) == code_at(1)) {
    rule.listed = taken.is_range ? 1 : taken.places.size();
  } else if (code_at(1) == counts.back().code) {
    rule.values[1] = HUGE_VAL;
  } else if (code_at(0) != missing_code &&
             code_at(0) == std::ranges::upper_bound(counts, missing_code, {}, &Count::code)->code) {
    rule.values[0] = -HUGE_VAL;
  }
  return rule;
}

}  // namespace

bool has_enough_rows(const Rule& rule) {
  return std::min(rule.rows, rule.other_rows) >= fewest_on_a_side;
}

bool gives_away(const Rule& rule) {
  return rule.lesser_f1 >= give_away_f1 && has_enough_rows(rule);
}

void sort_best_first(std::vector<Rule>& rules) {
  std::ranges::sort(rules, {}, [](const Rule& rule) {
    return std::tuple(-rule.lesser_f1, -rule.rows, rule.label, rule.feature);
  });
}

std::string describe(const Rule& rule, const Column& feature) {
  const auto text = [&](double value) -> std::string {
    if (std::isnan(value)) return "missing";
    return feature.is_numeric() ? number_text(value) : feature.words[static_cast<Code>(value)];
  };
  const auto [low, high, third] = rule.values;
  std::string taken;
  if (rule.listed > rule.values.size()) {
    taken = fmt::format("one of {} values", rule.listed);
  } else if (rule.listed > 0) {
    taken = text(low);
    for (std::size_t at = 1; at < rule.listed; ++at) taken += " or " + text(rule.values[at]);
  } else if (std::isinf(high)) {
    taken = std::isnan(low) ? "any value" : "at least " + text(low);
  } else if (!std::isfinite(low)) {
    taken = "at most " + text(high) + (std::isnan(low) ? " or missing" : "");
  } else {
    taken = fmt::format("from {} to {}", text(low), text(high));
  }
  return rule.is_negated ? "not " + taken : taken;
}

std::vector<Rule> rules_of_feature(const RuleSearch& search, std::size_t feature,
                                   const Column& column, const Counts& counts,
                                   std::span<const ClassId> classes) {
  const auto& [table, class_of_label, against, least_f1] = search;
  const std::size_t attacks = table.classes.size();
  std::vector<char> is_wanted(attacks + 1, classes.empty());
  for (const ClassId label : classes) is_wanted[std::min<std::size_t>(label, attacks)] = true;
  const bool wants_first = is_wanted[0] && against != Against::normal;
  is_wanted[0] = is_wanted[0] || is_wanted[attacks] || attacks == 2;
  const std::vector<Target> targets = make_targets(search, counts, is_wanted);
  std::vector<Selection> taken;
  taken.reserve(targets.size());
  for (const Target& target : targets) {
    taken.push_back(best_selection(target, column.is_numeric(), least_f1));
  }
  std::vector<Rule> rules;
  for (std::size_t label = wants_first ? 0 : 1; label < targets.size(); ++label) {
    if (against == Against::normal && table.is_normal(label)) continue;
    // The attacks may lie on both sides of the normal rows, or have too many values to list.
    const bool is_negated =
        targets[label].rows == targets[0].other_rows && label > 0 &&
        smaller_side_f1(targets[0], taken[0]) > smaller_side_f1(targets[label], taken[label]);
    const std::size_t from = is_negated ? 0 : label;
    if (taken[from].places.empty()) continue;
    Rule rule = make_rule(targets[from], taken[from], column, counts, is_negated);
    rule.feature = feature;
    rule.label = label < attacks ? label : all_attacks;
    if (rule.lesser_f1 >= least_f1) rules.push_back(rule);
  }
  return rules;
}

std::vector<Rule> find_rules(const Communicator& comm, const Table& shard, Against against,
                             double least_f1) {
  Trials trials;
  for (std::size_t feature = 0; feature < shard.features.size(); ++feature) trials[feature] = {};
  return find_rules(comm, shard, trials, against, least_f1);
}

std::vector<Rule> find_rules(const Communicator& comm, const Table& shard, const Trials& trials,
                             Against against, double least_f1) {
  if (against == Against::normal && !shard.has_normal_class) return {};
  std::vector<ClassId> classes(shard.classes.size());
  std::iota(classes.begin(), classes.end(), 0);
  std::vector<std::size_t> features;
  features.reserve(trials.size());
  for (const auto& [feature, labels] : trials) features.push_back(feature);
  std::vector<std::vector<Rule>> owned;
  for_each_owned_feature(
      comm, take_features(shard, features),
      [&](std::size_t at, const Column& column, const Counts& counts) {
        owned.push_back(rules_of_feature({shard, classes, against, least_f1}, features[at], column,
                                         counts, trials.at(features[at])));
      });
  std::vector<Rule> rules = joined(comm.all_gather(joined(owned)));
  sort_best_first(rules);
  return rules;
}

}  // namespace leanset::leaks
