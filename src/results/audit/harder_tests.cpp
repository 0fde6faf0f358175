#include "results/audit/harder_tests.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/option_name.hpp"
#include "report/text.hpp"
#include "results/audit/verdict.hpp"
#include "table/split.hpp"

namespace leanset {
namespace {

/// A smaller fall in one class's F1 is not reported.
constexpr double least_class_fall = 0.1;
/// Nor is any fall of fewer standard deviations.
constexpr double least_deviations = 2.5;

void check_harder_test(const Audit& audit, const HarderTest& test, AuditVerdict& verdict) {
  if (test.name == HarderTest::without_features) return;
  const Fall fall = fall_in(test);
  const auto untested = std::ranges::count(test.test_rows, 0);
  if (test.name == HarderTest::unseen_hosts && untested > 0 && fall.classes > 0) {
    verdict.add_unchecked(
        fmt::format("unseen hosts for {} from too few",
                    format_count(untested, "class that comes", "classes that come")));
  }
  if (fall.classes == 0) {
    verdict.add_unchecked(fmt::format("the score {}, for lack of test rows", title_of(test)));
  } else if (!fall.is_significant) {
    verdict.add_absent(
        fmt::format("a fall {}, where {}", title_of(test), scores_in(audit, test, fall)));
  } else {
    const bool is_by_order = test.name == HarderTest::later_traffic;
    verdict.add_fault(
        std::max(fall.mean(), 0.0),
        fmt::format("A random split scores too high: {}, {}. {}", title_of(test),
                    scores_in(audit, test, fall),
                    test.name == HarderTest::test_file
                        ? "Report the lower score, and train on traffic more like the test rows."
                        : fmt::format("Measure with {}.", is_by_order ? option_name("order-by")
                                                                      : option_name("group-by"))));
  }
}

}  // namespace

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
    // F1 is taken to vary as a share of so many rows does.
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
  fall.is_significant = fall.worst_class || fall.mean() >= std::max(least_mean_fall, by_chance);
  return fall;
}

const HarderTest* find_test(const Audit& audit, std::string_view name) {
  const auto test = std::ranges::find(audit.tests, name, &HarderTest::name);
  return test == audit.tests.end() ? nullptr : &*test;
}

std::string title_of(const HarderTest& test) {
  if (test.name == HarderTest::without_features) return "without give-away features";
  if (test.columns.empty()) return "on the test rows without a copy in training";
  return fmt::format(
      "on {} '{}'",
      test.name == HarderTest::later_traffic ? "later traffic by" : "unseen values of",
      brief_name(test.columns.front()));
}

std::string scores_in(const Audit& audit, const HarderTest& test, const Fall& fall) {
  const bool has_all = std::cmp_equal(fall.classes, audit.classes.size());
  std::string text = fmt::format(
      "macro-F1 is {} against {}{}", format_fixed(fall.harder), format_fixed(fall.usual),
      has_all ? ""
              : fmt::format(" (over the {} with enough test rows)",
                            format_count(fall.classes, "class", "classes")));
  if (!fall.worst_class || fall.classes == 1) return text;
  const std::size_t worst = *fall.worst_class;
  return fmt::format("{}, and the F1 of {} is {} against {}", text,
                     brief_name(audit.classes[worst].name), format_fixed(test.f_measure[worst]),
                     format_fixed(test.usual_f_measure[worst]));
}

void check_harder_tests(const Audit& audit, AuditVerdict& verdict) {
  for (const HarderTest& test : audit.tests) check_harder_test(audit, test, verdict);
  if (!find_test(audit, HarderTest::later_traffic)) {
    verdict.add_unchecked(
        fmt::format("later traffic, which needs a time column ({})", option_name("order-by")));
  }
  if (!find_test(audit, HarderTest::unseen_hosts)) {
    verdict.add_unchecked(fmt::format("unseen hosts, which needs several hosts in a class ({})",
                                      option_name("group-by")));
  }
}

}  // namespace leanset
