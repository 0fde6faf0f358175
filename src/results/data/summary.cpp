#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/option_name.hpp"
#include "leanset/reduce.hpp"
#include "report/plot/plots.hpp"
#include "report/text.hpp"
#include "results/data/data.hpp"
#include "results/data/random_test.hpp"
#include "table/absurd.hpp"

namespace leanset {
namespace {

std::string few_names(std::vector<std::string> names, std::size_t most) {
  for (std::string& name : names) name = shorten(name, longest_name_in_caveat);
  return format_list(names, most);
}

std::string what_was_read(const DataSummary& data, const Leaks* leaks, double labelled) {
  std::string text = fmt::format("Read {} with {}", format_count(data.rows, "row", "rows"),
                                 format_count(std::ssize(data.features), "feature", "features"));
  if (!data.classes.empty()) {
    text += fmt::format(", and {} {}", format_count(std::ssize(data.classes), "class", "classes"),
                        data.label_from_file
                            ? "from the files' names"
                            : fmt::format("in '{}'", shorten(data.label, longest_name_in_caveat)));
  }
  if (data.normal_classes > 1) {
    const auto first = data.classes.begin();
    text += fmt::format("; {} are normal", few_names({first, first + data.normal_classes}, 3));
  }
  // Some commands keep the rows that have no label, and count them among their rows.
  const bool keeps_unlabelled = labelled < static_cast<double>(data.rows);
  std::vector<std::string> left_out;
  if (data.unlabelled_rows > 0 && keeps_unlabelled) {
    text +=
        fmt::format("; {} no label", format_count(data.unlabelled_rows, "row has", "rows have"));
  } else if (data.unlabelled_rows > 0) {
    left_out.push_back(format_count(data.unlabelled_rows, "row", "rows") + " without a label");
  }
  if (data.untimed_rows > 0) {
    left_out.push_back(format_count(data.untimed_rows, "row", "rows") + " without a time");
  }
  if (!data.left_out.empty()) {
    // Leaks come first, since their names would not lead a user to expect this.
    std::vector<std::string> columns = data.left_out;
    std::ranges::stable_partition(columns, [&](const std::string& column) {
      return leaks != nullptr && std::ranges::count(leaks->columns, column) > 0;
    });
    left_out.push_back(fmt::format("the column{} {}", data.left_out.size() == 1 ? "" : "s",
                                   few_names(std::move(columns), 3)));
  }
  if (left_out.empty()) return text + '.';
  return fmt::format("{}. Left out {}.", text, fmt::join(left_out, ", and "));
}

void summarise_absurd_cells(const DataSummary* data, std::string_view where, Summary& summary) {
  if (data == nullptr) return;
  const std::string cells = describe_absurd_cells(data->features, data->absurd_cells);
  if (!cells.empty()) summary.caveat(fmt::format("Taken to be missing{}: {}.", where, cells));
}

void summarise_marks(const Results& results, Summary& summary) {
  const DataSummary* data = results.find<TestDataSummary>();
  if (data == nullptr) data = &results.get<DataSummary>();
  const auto* const test = results.find<RandomTest>();
  if (!data->tests_on_random_rows || test == nullptr) {
    // Picked rows can mislead only where the input's own rows are what is measured.
    if (data->picked_rows == 0 || !results.find<ReductionRecord>()) return;
    summary.caveat(
        fmt::format("{} picked, so scores on the input's rows are not those of the traffic.",
                    format_count(data->picked_rows, "row was", "rows were")));
    return;
  }
  std::string text = results.find<TestDataSummary>()
                         ? fmt::format(
                               "Picked rows are a biased sample, so the test leaves out its {}, "
                               "and uses the {} drawn at random or not marked.",
                               format_count(data->picked_rows, "picked row", "picked rows"),
                               format_count(data->rows - data->picked_rows))
                         : fmt::format(
                               "Tested only on the {} that pick drew at random, as picked rows are "
                               "a biased sample.",
                               format_count(data->random_rows, "row", "rows"));
  summary.caveat(std::move(text));
  if (test->copies_left_out > 0) {
    summary.paragraph(fmt::format("Left out of training for being equal to a test row: {}.",
                                  format_count(test->copies_left_out, "row", "rows")));
  }
}

}  // namespace

void summarise_data(const Results& results, Summary& summary) {
  if (!results.find<DataSummary>()) return;
  const DataSummary& data = results.get<DataSummary>();
  double total = 0;
  for (const Weight count : data.class_counts) total += static_cast<double>(count);
  summary.caveat(what_was_read(data, results.find<Leaks>(), total));
  summarise_absurd_cells(&data, "", summary);
  summarise_absurd_cells(results.find<TestDataSummary>(), " in the test rows", summary);
  if (data.was_cut) {
    summary.caveat(
        fmt::format("{} cut the input, and its first rows may not be typical of the rest.",
                    option_name("head")));
  }

  summary.heading("Data");
  summary.paragraph(fmt::format("From {}.", format_list(data.input_names, 3)));
  summarise_marks(results, summary);
  std::vector<std::string> left_out;
  left_out.reserve(data.left_out.size());
  for (std::size_t at = 0; at < data.left_out.size(); ++at) {
    left_out.push_back(fmt::format("{} ({})", data.left_out[at], data.left_out_reasons[at]));
  }
  if (!left_out.empty()) {
    summary.paragraph(fmt::format("Columns left out: {}.", format_list(left_out, 50)));
  }

  TextTable classes{{"class", "rows", "share"}};
  for (std::size_t at = 0; at < data.classes.size(); ++at) {
    const Weight count = data.class_counts[at];
    classes.rows.push_back({data.classes[at], format_count(count),
                            format_percent(static_cast<double>(count) / total)});
  }
  if (!classes.rows.empty()) summary.table(std::move(classes));
}

void draw_classes(const Results& results, Figures& figures) {
  const auto* data = results.find<DataSummary>();
  if (!data || results.find<ReductionRecord>()) return;
  const std::string title = "Rows by class";
  const plot::BarPanel panel{"rows",
                             plot::Spacing::linear,
                             format_rounded,
                             {{"", {data->class_counts.begin(), data->class_counts.end()}}}};
  figures.push_back({"classes", title, "The labelled rows that were read.",
                     plot::draw_bars(title, data->classes, {panel})});
}

}  // namespace leanset
