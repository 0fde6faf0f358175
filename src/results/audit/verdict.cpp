// A fault's gravity is the fall in macro-F1 where one was measured, and otherwise the share of the
// rows that it touches.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <iterator>
#include <optional>
#include <set>
#include <utility>

#include "base/option_name.hpp"
#include "report/text.hpp"
#include "results/audit/audit.hpp"
#include "results/data/data.hpp"
#include "table/split.hpp"

namespace leanset {
namespace {

/// A fall in macro-F1, or in a class's F1, counts if it is this large and is not likely to be
/// chance.
constexpr double least_mean_fall = 0.02;
constexpr double least_class_fall = 0.1;
constexpr double least_deviations = 2.5;

/// Over the classes that have enough test rows.
struct Fall {
  std::int64_t classes = 0;
  double usual = 0;
  double harder = 0;
  /// The class that falls most, if its fall counts.
  std::optional<std::size_t> worst_class;
  bool counts = false;

  double mean() const { return usual - harder; }
};

Fall fall_in(const HarderTest& test) {
  Fall fall;
  double worst = least_class_fall;
  double variances = 0;
  for (std::size_t at = 0; at < test.test_rows.size(); ++at) {
    const double drop = test.usual_f_measure[at] - test.f_measure[at];
    if (test.test_rows[at] < fewest_test_rows || !std::isfinite(drop)) continue;
    ++fall.classes;
    fall.usual += test.usual_f_measure[at];
    fall.harder += test.f_measure[at];
    // That of a share of so many rows.
    const double middle = test.f_measure[at] + drop / 2;
    const double variance = middle * (1 - middle) / static_cast<double>(test.test_rows[at]);
    variances += variance;
    if (drop < worst || drop < least_deviations * std::sqrt(variance)) continue;
    worst = drop;
    fall.worst_class = at;
  }
  const auto classes = static_cast<double>(std::max<std::int64_t>(fall.classes, 1));
  fall.usual /= classes;
  fall.harder /= classes;
  const double by_chance = least_deviations * std::sqrt(variances) / classes;
  fall.counts = fall.worst_class || fall.mean() >= std::max(least_mean_fall, by_chance);
  return fall;
}

std::string brief(const std::string& name) {
  return shorten(name, longest_name_in_caveat);
}

class AuditVerdict {
 public:
  explicit AuditVerdict(const Results& results)
      : results_(results), audit_(results.get<Audit>()), counts_(count_findings(results)) {
    if (const auto* test = results.find<TestDataSummary>()) test_rows_ = test->rows;
    judge_left_out_columns();
    judge_features();
    judge_duplicates();
    judge_conflicts();
    judge_labels();
    judge_absurd_values();
    for (const HarderTest& test : audit_.tests) judge_test(test);
    if (!find_test(HarderTest::later_traffic)) {
      add_unchecked(fmt::format("later traffic, which takes times ({})", option_name("order-by")));
    }
    if (!find_test(HarderTest::unseen_hosts)) {
      add_unchecked(fmt::format("unseen hosts, which takes several in a class ({})",
                                option_name("group-by")));
    }
    if (!results.find<TestDataSummary>()) return;
    judge_shared_rows();
    judge_unseen_labels();
    judge_drift();
  }

  void add_to(Summary& summary) {
    std::ranges::stable_sort(faults_, std::greater(), &Fault::gravity);
    summary.answer(
        faults_.empty() ? "The audit found nothing that would make a score untrue."
        : faults_.size() == 1
            ? "The audit has one finding."
            : fmt::format("The audit has {} findings, the worst first.", faults_.size()));
    for (std::size_t at = 0; at < faults_.size(); ++at) {
      summary.answer(fmt::format("{}. {}", at + 1, faults_[at].text));
    }
    if (!absent_.empty()) summary.answer(fmt::format("Not found: {}.", fmt::join(absent_, "; ")));
    if (!unchecked_.empty()) {
      summary.caveat(fmt::format("Not checked: {}.", fmt::join(unchecked_, "; ")));
    }
  }

 private:
  struct Fault {
    double gravity;
    std::string text;
  };

  void add_fault(double gravity, std::string text) {
    faults_.push_back({std::isfinite(gravity) ? gravity : 0, std::move(text)});
  }
  void add_absent(std::string text) { absent_.push_back(std::move(text)); }
  void add_unchecked(std::string text) { unchecked_.push_back(std::move(text)); }
  std::int64_t count(RowFault fault) const { return counts_[static_cast<std::size_t>(fault)]; }
  std::int64_t total(std::int64_t ClassAudit::* member) const {
    std::int64_t sum = 0;
    for (const ClassAudit& one : audit_.classes) sum += one.*member;
    return sum;
  }
  static double share(std::int64_t part, std::int64_t whole) {
    return static_cast<double>(part) / static_cast<double>(whole);
  }
  double share(std::int64_t rows) const { return share(rows, total(&ClassAudit::rows)); }
  /// "1,200 rows (3.1%)"
  static std::string amount(std::int64_t rows, double part, std::string_view noun = "row") {
    if (rows == 0) return fmt::format("no {}", noun);
    return fmt::format("{} {}{} ({})", format_count(rows), noun, rows == 1 ? "" : "s",
                       part < 0.0005 ? "under 0.1%" : format_percent(part, 1));
  }
  const HarderTest* find_test(std::string_view name) const {
    const auto test = std::ranges::find(audit_.tests, name, &HarderTest::name);
    return test == audit_.tests.end() ? nullptr : &*test;
  }

  /// "macro-F1 is 0.910 against 0.980, and the F1 of Bot is 0.420 against 0.970"
  std::string scores_in(const HarderTest& test, const Fall& fall) const {
    const bool has_all = std::cmp_equal(fall.classes, audit_.classes.size());
    std::string text = fmt::format(
        "macro-F1 is {} against {}{}", format_fixed(fall.harder), format_fixed(fall.usual),
        has_all ? ""
                : fmt::format(" (over the {} with enough test rows)",
                              format_count(fall.classes, "class", "classes")));
    if (!fall.worst_class || fall.classes == 1) return text;
    const std::size_t worst = *fall.worst_class;
    return fmt::format("{}, and the F1 of {} is {} against {}", text,
                       brief(audit_.classes[worst].name), format_fixed(test.f_measure[worst]),
                       format_fixed(test.usual_f_measure[worst]));
  }

  void judge_left_out_columns() {
    const auto* data = results_.find<DataSummary>();
    const auto* leaks = results_.find<Leaks>();
    std::vector<std::string> names;
    for (std::size_t at = 0; data && at < data->left_out.size(); ++at) {
      const std::string& reason = data->left_out_reasons[at];
      // The label's very cells, and names of files, are left out before leaks are looked for.
      if (reason == "a copy of " + data->label || reason == "the name of a capture" ||
          (leaks && std::ranges::count(leaks->columns, data->left_out[at]) > 0)) {
        names.push_back(brief(data->left_out[at]));
      }
    }
    if (names.empty()) return;
    const bool is_one = names.size() == 1;
    add_fault(
        1, fmt::format("Leak: {} {} the label, or the place in the capture. leanset left {} "
                       "out; do the same in other tools.",
                       format_list(names, 4), is_one ? "tells" : "tell", is_one ? "it" : "them"));
  }

  std::string describe_give_aways() const {
    std::set<std::string> classes;
    std::vector<std::string> named;
    for (const GiveAway& one : audit_.give_aways) {
      if (!classes.insert(one.class_name).second) continue;
      // One that serves for all attacks matters most.
      named.insert(
          one.class_name.empty() ? named.begin() : named.end(),
          fmt::format("{} ({})", one.class_name.empty() ? "all attacks" : brief(one.class_name),
                      brief(one.feature)));
    }
    if (named.empty()) return "";
    return fmt::format(" One feature is enough to tell {}.", format_list(named, 4));
  }

  std::string describe_markers() const {
    std::string text;
    for (const bool is_normal : {true, false}) {
      std::vector<std::string> named;
      double most = 0;
      for (const MarkerValue& one : audit_.markers) {
        if ((one.normal_share > one.attack_share) != is_normal) continue;
        named.push_back(fmt::format("{} = {}", brief(one.feature), brief(one.value)));
        most = std::max({most, one.normal_share, one.attack_share});
      }
      if (named.empty()) continue;
      const bool is_one = named.size() == 1;
      text +=
          fmt::format(" {} {}{} of {}, and next to no {}.", format_list(named, 3),
                      is_one ? "marks " : "mark up to ", format_percent(most, 0),
                      is_normal ? "normal rows" : "attacks", is_normal ? "attack" : "normal row");
    }
    return text;
  }

  void judge_features() {
    const std::string found = describe_give_aways() + describe_markers();
    if (found.empty()) return add_absent("a feature that gives a class away");
    std::string text = "Give-away features." + found;
    double gravity = 0;
    const HarderTest* const test = find_test(HarderTest::without_features);
    if (const Fall fall = test ? fall_in(*test) : Fall(); fall.classes > 0) {
      text += fmt::format(" Without {}, {}.",
                          test->columns.size() == 1
                              ? "that feature"
                              : fmt::format("all {} such features", test->columns.size()),
                          scores_in(*test, fall));
      gravity = fall.mean();
    }
    add_fault(std::max(gravity, least_mean_fall),
              fmt::format("{} If one tells of the capture rather than the attack, {} it.", text,
                          option_name("drop")));
  }

  void judge_duplicates() {
    const std::int64_t copies = count(RowFault::duplicate);
    const std::int64_t near = count(RowFault::near_duplicate);
    // Any large file has some rows that are much alike.
    if (copies == 0 && !(share(near) >= 0.1)) return add_absent("duplicates");
    const ClassAudit worst = std::ranges::min(audit_.classes, {}, [](const ClassAudit& one) {
      return one.rows > 0 ? share(one.different_rows, one.rows) : 1;
    });
    add_fault(
        share(copies),
        fmt::format("Duplicates: {} repeated exactly, and {} nearly. {} has {}, of which {} really "
                    "different. Keep copies on one side of any split, and count them once.",
                    amount(copies, share(copies)), amount(near, share(near)), brief(worst.name),
                    format_count(worst.rows, "row", "rows"),
                    format_count(worst.different_rows, "is", "are")));
  }

  void judge_conflicts() {
    const std::int64_t rows = count(RowFault::conflict);
    if (rows == 0) return add_absent("conflicting labels");
    const ClassAudit worst = std::ranges::max(audit_.classes, {}, [](const ClassAudit& one) {
      return one.rows > 0 ? share(one.conflicting_rows, one.rows) : 0;
    });
    const double part = share(worst.conflicting_rows, worst.rows);
    add_fault(
        share(rows),
        fmt::format("Conflicts: {} with the very features of a row of another class{}. No model "
                    "can get them all right. Mend the labels, merge the classes, or add a feature.",
                    amount(rows, share(rows)),
                    part >= 0.01 ? fmt::format(", among them {} of {}", format_percent(part, 0),
                                               brief(worst.name))
                                 : ""));
  }

  void judge_labels() {
    if (!audit_.can_judge_labels) {
      add_unchecked("wrong labels, as the model is seldom both sure and right");
      return;
    }
    const std::int64_t rows = count(RowFault::suspect_label);
    const std::int64_t ambiguous = count(RowFault::ambiguous);
    const std::string others = format_count(ambiguous, "row is", "rows are") + " merely ambiguous";
    if (rows == 0) {
      add_absent(ambiguous == 0 ? "suspect labels" : fmt::format("suspect labels ({})", others));
      return;
    }
    // A wrong label costs both its own class and the true one.
    add_fault(
        2 * share(rows),
        fmt::format("Suspect labels: {}, with the most in {}.{} Check them by hand, and delete "
                    "none unseen: a rare attack can look the same.",
                    amount(rows, share(rows)),
                    brief(std::ranges::max(audit_.classes, {}, &ClassAudit::suspect_rows).name),
                    ambiguous == 0 ? "" : fmt::format(" Besides those, {}.", others)));
  }

  void judge_absurd_values() {
    std::int64_t cells = 0;
    std::int64_t absurd = 0;
    std::set<std::string> features;
    for (const DataSummary* data :
         {results_.find<DataSummary>(),
          static_cast<const DataSummary*>(results_.find<TestDataSummary>())}) {
      for (std::size_t at = 0; data && at < data->infinite_cells.size(); ++at) {
        if (data->infinite_cells[at] <= 0) continue;
        cells += std::min(data->infinite_cells[at], INT64_MAX - cells);
        if (at < data->absurd_cells.size()) {
          absurd += std::min(data->absurd_cells[at], cells - absurd);
        }
        features.insert(brief(data->features[at]));
      }
    }
    if (cells == 0) return add_absent("absurd values");
    std::vector<std::string> kinds;
    if (absurd > 0) kinds.push_back(format_count(absurd, "absurd cell", "absurd cells"));
    if (cells > absurd)
      kinds.push_back(format_count(cells - absurd, "infinite cell", "infinite cells"));
    add_fault(std::max(share(cells), least_mean_fall),
              fmt::format("Absurd values: {}, in {}. leanset reads them as missing. Do the same in "
                          "other tools, where one can ruin a feature's scale.",
                          format_list(kinds), format_list({features.begin(), features.end()}, 3)));
  }

  void judge_test(const HarderTest& test) {
    if (test.name == HarderTest::without_features) return;
    const Fall fall = fall_in(test);
    const auto untested = std::ranges::count(test.test_rows, 0);
    if (test.name == HarderTest::unseen_hosts && untested > 0 && fall.classes > 0) {
      add_unchecked(fmt::format("unseen hosts for {} from too few",
                                format_count(untested, "class that comes", "classes that come")));
    }
    if (fall.classes == 0) {
      add_unchecked(fmt::format("the score {}, for lack of test rows", title_of(test)));
    } else if (!fall.counts) {
      add_absent(fmt::format("a fall {}, where {}", title_of(test), scores_in(test, fall)));
    } else {
      const bool is_by_order = test.name == HarderTest::later_traffic;
      add_fault(std::max(fall.mean(), 0.0),
                fmt::format(
                    "A random split flatters: {}, {}. {}", title_of(test), scores_in(test, fall),
                    test.name == HarderTest::test_file
                        ? "Report that score, and train on traffic more like it."
                        : fmt::format("Measure with {}.", is_by_order ? option_name("order-by")
                                                                      : option_name("group-by"))));
    }
  }

  void judge_shared_rows() {
    const std::int64_t rows = count(RowFault::also_in_training);
    if (rows == 0) return add_absent("test rows that are also in training");
    add_fault(share(rows, test_rows_),
              fmt::format("Also in training: {}. They test only the model's memory, so score the "
                          "others apart.",
                          amount(rows, share(rows, test_rows_), "test row")));
  }

  void judge_unseen_labels() {
    const auto* unseen = results_.find<UnseenLabels>();
    if (results_.get<TestDataSummary>().unlabelled_rows >= test_rows_) {
      add_unchecked("new attacks and the test score, as no test row has a label");
      return;
    }
    if (!unseen || unseen->empty()) return add_absent("labels that training lacks");
    std::vector<std::string> names;
    names.reserve(unseen->size());
    for (const UnseenLabel& one : *unseen) names.push_back(brief(one.label));
    const std::int64_t rows = count(RowFault::unseen_label);
    add_fault(
        share(rows, test_rows_),
        fmt::format("Training lacks {} ({}), found in {}. More rows of the known ones will not "
                    "teach {}, so collect some, or score {} apart.",
                    format_count(std::ssize(names), "label", "labels"), format_list(names, 3),
                    amount(rows, share(rows, test_rows_), "test row"),
                    names.size() == 1 ? "it" : "them", names.size() == 1 ? "it" : "them"));
  }

  void judge_drift() {
    if (!audit_.drift) return add_unchecked("drift, for lack of rows");
    const Drift& drift = *audit_.drift;
    const std::string auc = format_fixed(drift.auc, 2);
    if (!drift.is_found) {
      add_absent(fmt::format("drift (AUC {}, where 0.5 is chance)", auc));
      return;
    }
    std::vector<std::string> moved;
    for (const FeatureDrift& one : drift.features) {
      if (one.has_moved) moved.push_back(brief(one.name));
    }
    add_fault(
        drift.auc - 0.5,
        fmt::format("Drift: a model tells test rows from training rows with an AUC of {}, where "
                    "0.5 is chance. {}. Label some of the new traffic, as `pick` chooses it.",
                    auc,
                    moved.empty() ? "No single feature has moved"
                                  : "It shows most in " + format_list(moved, 3)));
  }

  const Results& results_;
  const Audit& audit_;
  std::array<std::int64_t, row_fault_names.size()> counts_;
  std::int64_t test_rows_ = 0;
  std::vector<Fault> faults_;
  std::vector<std::string> absent_;
  std::vector<std::string> unchecked_;
};

}  // namespace

std::string title_of(const HarderTest& test) {
  if (test.name == HarderTest::without_features) return "without give-away features";
  if (test.columns.empty()) return "on the test rows without a copy in training";
  return fmt::format(
      "on {} '{}'",
      test.name == HarderTest::later_traffic ? "later traffic by" : "unseen values of",
      brief(test.columns.front()));
}

void give_verdict(const Results& results, Summary& summary) {
  AuditVerdict(results).add_to(summary);
}

}  // namespace leanset
