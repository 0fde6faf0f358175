#include <fmt/format.h>

#include <numeric>
#include <utility>

#include "base/option_name.hpp"
#include "leanset/curve.hpp"
#include "report/text.hpp"
#include "results/curve/curve.hpp"

namespace leanset {
namespace {

std::string test_rows_text(const Results& results, const Protocol& protocol, const Curve& curve) {
  if (curve.fixed_test_rows == 0) return "Each trial is tested on the rows that it did not draw.";
  const std::string opening =
      "Every trial is tested on the same " + format_count(curve.fixed_test_rows, "row", "rows");
  if (const auto* test_data = results.find<TestDataSummary>())
    return fmt::format("{}, from {}.", opening, format_list(test_data->input_names, 3));
  const char* closing = "Sizes and the column 'rows' count only the other, training rows.";
  if (const auto* data = results.find<DataSummary>(); data && data->tests_on_random_rows)
    return fmt::format("{}, which were drawn at random for labelling. {}", opening, closing);
  std::string which = "a random share of each class";
  if (!protocol.order_by.empty()) {
    which = fmt::format("each class's later rows by '{}'", protocol.order_by);
  }
  if (!protocol.group_by.empty()) which = fmt::format("unseen groups of '{}'", protocol.group_by);
  return fmt::format("{}, which are held out ({} asked for): {}. {}", opening, protocol.holdout,
                     which, closing);
}

std::string sample_text(const Curve& curve) {
  const auto rows_of = [](const std::vector<Weight>& rows) {
    return format_count(std::reduce(rows.begin(), rows.end()));
  };
  std::vector<std::string> sides;
  if (!curve.sampled.empty()) {
    sides.push_back(fmt::format("{} of the {} {}", rows_of(curve.sampled), rows_of(curve.available),
                                curve.fixed_test_rows > 0 ? "training rows" : "rows"));
  }
  if (!curve.sampled_test.empty()) {
    sides.push_back(fmt::format("{} of the {} test rows", rows_of(curve.sampled_test),
                                format_count(curve.fixed_test_rows)));
  }
  if (sides.empty()) return "";
  return fmt::format(
      " The trials use a random sample: {}. They draw the classes in their true mix, and weight "
      "the test rows to it.",
      format_list(sides));
}

/// Where they are many, the score is no longer the one that others report for that test set.
void tell_of_test_rows_left_out(Weight left_out, Weight tested, Summary& summary) {
  if (left_out == 0) return;
  std::string text = fmt::format(
      "The test leaves out {} of its {} distinct rows, since training rows have the same features; "
      "{} keep tests on them too.",
      format_count(left_out), format_count(left_out + tested), option_name("duplicates"));
  if (left_out >= tested / 20) return summary.caveat(std::move(text));
  summary.paragraph(std::move(text));
}

}  // namespace

void summarise_protocol(const Results& results, Summary& summary) {
  if (!results.find<Protocol>() || !results.find<Curve>()) return;
  const Protocol& protocol = results.get<Protocol>();
  const Curve& curve = results.get<Curve>();
  std::string text = test_rows_text(results, protocol, curve) + sample_text(curve);
  if (curve.duplicates == Duplicates::once) {
    text += " Identical rows count once, and no test row has the features of a training row.";
  }
  if (protocol.sampling == Sampling::stratified) {
    text += " Samples are stratified: each has the classes in their proportions.";
  }
  if (protocol.sampling == Sampling::picked) {
    text += " The samples are the rows that pick chose, and the test rows were never in its pool.";
  }
  if (protocol.rebalance != Rebalance::none) {
    text += fmt::format(" Training samples are rebalanced by {}sampling; the test rows are not.",
                        rebalance_names[static_cast<int>(protocol.rebalance)]);
  }
  summary.paragraph(text);
  tell_of_test_rows_left_out(protocol.test_rows_left_out, curve.fixed_test_rows, summary);
  if (const auto* data = results.find<DataSummary>(); data && data->picked_rows > 0) {
    summary.caveat(protocol.sampling == Sampling::picked
                       ? "The pool has rows that were picked already, so 'random' does better here "
                         "than on traffic."
                       : "The samples are drawn from rows that were picked, so more rows means "
                         "more picked rows, "
                         "and picking gains less as its pool is used up.");
  }
  if (protocol.cuts_from_whole_table) {
    summary.caveat(fmt::format(
        "With {} whole, the cuts were learnt from all the rows that samples are drawn from, with "
        "their labels. They saw {}, so these scores and forecasts may be too high.",
        option_name("discretize"),
        curve.fixed_test_rows == 0 ? "the test rows" : "more rows than a size counts"));
  }
}

}  // namespace leanset
