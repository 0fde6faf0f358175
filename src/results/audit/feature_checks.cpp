#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/option_name.hpp"
#include "report/text.hpp"
#include "results/audit/harder_tests.hpp"
#include "results/audit/verdict.hpp"

namespace leanset {
namespace {

void check_left_out_columns(const Results& results, AuditVerdict& verdict) {
  const auto* data = results.find<DataSummary>();
  const auto* leaks = results.find<Leaks>();
  std::vector<std::string> names;
  for (std::size_t at = 0; data && at < data->left_out.size(); ++at) {
    const std::string& reason = data->left_out_reasons[at];
    // Exact copies of the label, and names of captures, are left out before leaks are sought.
    if (reason == "a copy of " + data->label || reason == "the name of a capture" ||
        (leaks && std::ranges::count(leaks->columns, data->left_out[at]) > 0)) {
      names.push_back(brief_name(data->left_out[at]));
    }
  }
  if (names.empty()) return;
  const bool is_one = names.size() == 1;
  verdict.add_fault(
      1, fmt::format("Leak: {} {} the label, or the place in the capture. leanset left {} "
                     "out; do the same in other tools.",
                     format_list(names, 4), is_one ? "tells" : "tell", is_one ? "it" : "them"));
}

std::string describe_give_aways(const Audit& audit) {
  std::set<std::string> classes;
  std::vector<std::string> named;
  for (const GiveAway& one : audit.give_aways) {
    if (!classes.insert(one.class_name).second) continue;
    // A feature that tells all attacks matters most.
    named.insert(
        one.class_name.empty() ? named.begin() : named.end(),
        fmt::format("{} ({})", one.class_name.empty() ? "all attacks" : brief_name(one.class_name),
                    brief_name(one.feature)));
  }
  if (named.empty()) return "";
  return fmt::format(" One feature is enough to tell {}.", format_list(named, 4));
}

std::string describe_markers(const Audit& audit) {
  std::string text;
  for (const bool is_normal : {true, false}) {
    std::vector<std::string> named;
    double most = 0;
    for (const MarkerValue& one : audit.markers) {
      if ((one.normal_share > one.attack_share) != is_normal) continue;
      named.push_back(fmt::format("{} = {}", brief_name(one.feature), brief_name(one.value)));
      most = std::max({most, one.normal_share, one.attack_share});
    }
    if (named.empty()) continue;
    const bool is_one = named.size() == 1;
    text += fmt::format(" {} {}{} of {}, and in almost no {}.", format_list(named, 3),
                        is_one ? "occurs in " : "each occur in up to ", format_percent(most, 0),
                        is_normal ? "normal rows" : "attacks", is_normal ? "attack" : "normal row");
  }
  return text;
}

void check_give_aways(const Audit& audit, AuditVerdict& verdict) {
  const std::string found = describe_give_aways(audit) + describe_markers(audit);
  if (found.empty()) return verdict.add_absent("a feature that gives a class away");
  std::string text = "Give-away features." + found;
  double severity = 0;
  const HarderTest* const test = find_test(audit, HarderTest::without_features);
  if (const Fall fall = test ? fall_in(*test) : Fall(); fall.classes > 0) {
    text += fmt::format(" Without {}, {}.",
                        test->columns.size() == 1
                            ? "that feature"
                            : fmt::format("all {} such features", test->columns.size()),
                        scores_in(audit, *test, fall));
    severity = fall.mean();
  }
  verdict.add_fault(std::max(severity, least_mean_fall),
                    fmt::format("{} If one comes from how the data was recorded, {} it.", text,
                                option_name("drop")));
}

}  // namespace

void check_features(const Results& results, AuditVerdict& verdict) {
  check_left_out_columns(results, verdict);
  check_give_aways(results.get<Audit>(), verdict);
}

}  // namespace leanset
