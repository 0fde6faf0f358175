// Whatever parts and numbers results hold, they are shown or refused with a message.

#include <gmock/gmock.h>
#include <unistd.h>

#include <cmath>
#include <filesystem>
#include <functional>
#include <set>

#include "leanset/compare.hpp"
#include "leanset/curve.hpp"
#include "leanset/inspect.hpp"
#include "leanset/report.hpp"
#include "leanset/synth.hpp"
#include "leanset/unlabelled.hpp"
#include "results/tree.hpp"

namespace leanset {
namespace {

using testing::HasSubstr;
using testing::Not;

/// Between them they have every part.
const std::vector<Results>& small_runs() {
  static const std::vector<Results> runs = [] {
    const Context context{.threads = 1};
    const std::string path = testing::TempDir() + "parts_test_" + std::to_string(getpid()) + ".csv";
    synth({.rows = 300, .export_path = path}, context);
    const Input input{{path}};
    const ReadOptions reading{.keep = {"1", "2", "3", "4", "5", "6"}, .classes = "binary"};
    const TestRows test{.holdout = "30%"};
    const std::vector learners{make_knn()};
    const LearnerPtr forest = make_forest({.trees = 3});
    std::vector<Results> made{
        inspect(input, reading, context),
        curve(input,
              {.reading = reading,
               .sizes = {"10%:70%:15%"},
               .repeats = 2,
               .learner = make_naive_bayes(),
               .forecast = {.metric = {.fpr = "5%"}, .fit = {.targets = {"0.5", "0.999"}}}},
              context),
        evaluate(input, {.reading = reading, .test = test, .learners = {forest}, .fpr = "5%"},
                 context),
        reduce(input, {.reading = reading, .test = test, .automatic = true, .learners = learners},
               context),
        reduce(input, {.reading = reading, .test = test, .automatic = true, .learners = {forest}},
               context),
        curve(input,
              {.reading = reading,
               .sizes = {"100", "120"},
               .repeats = 2,
               .learner = forest,
               .sampling = Sampling::picked},
              context),
        audit(input, {.reading = reading, .test = input, .learner = forest}, context),
        pick(Input(), {.pool = input, .count = 10}, context),
        predict(input, {.reading = reading, .on = input, .learner = forest, .fpr = "5%"}, context),
        compare(input,
                {.reading = reading,
                 .test = test,
                 .bins = {3},
                 .volumes = {"50%"},
                 .learners = learners},
                context)};
    // These come only from files with times, or with labels that training lacks.
    Curve later = curve(input,
                        {.reading = reading,
                         .sizes = {"50%"},
                         .repeats = 2,
                         .learner = make_naive_bayes(),
                         .forecast = {.metric = {.fpr = "5%"}}},
                        context)
                      .get<Curve>();
    made[1].add(LaterTraffic{"time", std::move(later)});
    made[2].add(UnseenLabels{{"worm", "attack", 5}});
    std::filesystem::remove(path);
    return made;
  }();
  return runs;
}

std::string page_of(const Results& results) {
  return html_page({&results, 1});
}

/// Calls `check(name)` while each numeric member of the group in turn holds each odd number.
class OddNumbers {
 public:
  using Check = std::function<void(const std::string& name)>;

  void edit(Group& group, const std::string& path, const Check& check) {
    for (Attribute& attribute : group.attributes) {
      std::visit([&](auto& value) { fill(std::span(&value, 1), path + attribute.name, check); },
                 attribute.value);
    }
    for (Dataset& dataset : group.datasets) {
      std::visit(
          [&](auto& array) {
            if constexpr (requires { array.values; }) {
              fill(std::span(array.values), path + dataset.name, check);
            }
          },
          dataset.values);
    }
    for (Group& inner : group.groups) edit(inner, path + inner.name + "/", check);
  }

  std::set<std::string> edited;

 private:
  static std::vector<double> like(double) { return {INFINITY, -INFINITY, NAN, -1, 1.7e308}; }
  static std::vector<std::int64_t> like(std::int64_t) { return {INT64_MAX, INT64_MIN, 0}; }
  static std::vector<std::string> like(const std::string&) { return {}; }

  template <class T>
  void fill(std::span<T> values, const std::string& name, const Check& check) {
    if (!edited.insert(name).second) return;
    const std::vector<T> original(values.begin(), values.end());
    for (const T& odd : like(T())) {
      // Some values stay, so that an axis has both kinds to cover.
      for (std::size_t at = 0; at < values.size(); ++at)
        values[at] = at % 3 == 1 ? original[at] : odd;
      check(name);
    }
    std::ranges::copy(original, values.begin());
  }
};

TEST(Parts, NoNumberHangsOrCrashesASummaryOrAFigure) {
  OddNumbers numbers;
  for (const Results& run : small_runs()) {
    Group root = to_tree(run);
    numbers.edit(root, "/", [&](const std::string& name) {
      try {
        EXPECT_TRUE(page_of(from_tree(root)).ends_with("</html>\n")) << name;
      } catch (const Error& error) {
        EXPECT_THAT(error.what(), HasSubstr("is not as leanset writes it")) << name;
      }
    });
  }
  EXPECT_THAT(numbers.edited, testing::IsSupersetOf({"/forecast/targets/lost_at", "/overlap/values",
                                                     "/search/macro_f", "/timing/imbalance"}));
}

/// Each adds a part to results, from the first run that has it.
template <class... Part>
std::vector<std::function<void(Results&)>> part_adders() {
  return {[](Results& results) {
    const auto has_it = [](const Results& run) { return run.find<Part>() != nullptr; };
    const auto run = std::ranges::find_if(small_runs(), has_it);
    ASSERT_NE(run, small_runs().end());
    results.add(run->template get<Part>());
  }...};
}

TEST(Parts, AreShownAloneAndInPairs) {
  const auto adders =
      part_adders<DataSummary, Inspection, Protocol, Curve, Analysis, Overlap, Search, Ranking,
                  ReductionRecord, Assessment, Evaluations, Comparison, Timing, RowSearch,
                  RowSelection, PickedBatch, Alerts, LaterTraffic, UnseenLabels, Replay,
                  LabelBudget, Audit, RowFindings>();
  for (std::size_t one = 0; one < adders.size(); ++one) {
    for (std::size_t other = one; other < adders.size(); ++other) {
      Results results;
      adders[one](results);
      adders[other](results);
      EXPECT_THAT(page_of(results), Not(HasSubstr("<h2>Job")));
    }
  }
}

TEST(Parts, AnAssessmentIsStoredWithoutItsReduction) {
  Results results;
  part_adders<Assessment>().front()(results);
  const Results loaded = from_tree(to_tree(results));
  EXPECT_EQ(loaded.get<Assessment>().baseline.front().confusion,
            results.get<Assessment>().baseline.front().confusion);
  EXPECT_EQ(loaded.find<Evaluations>(), nullptr);
  part_adders<Evaluations>().front()(results);
  EXPECT_THROW(to_tree(results), Error);
}

TEST(Page, OffersOnlyTheJobsThatItHas) {
  Results results = small_runs()[1];
  EXPECT_THAT(page_of(results), testing::AllOf(HasSubstr("Measured by"), Not(HasSubstr("Save"))));
  results = forecast(results, {}, {.job = "at = 3"});
  EXPECT_THAT(page_of(results), testing::AllOf(HasSubstr("at = 3"), Not(HasSubstr("job.toml"))));
}

}  // namespace
}  // namespace leanset
