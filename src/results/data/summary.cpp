#include <fmt/format.h>

#include "leanset/reduce.hpp"
#include "report/plot/plots.hpp"
#include "report/text.hpp"
#include "results/data/data.hpp"

namespace leanset {

void summarise_data(const Results& results, Summary& summary) {
  if (!results.find<DataSummary>()) return;
  const DataSummary& data = results.get<DataSummary>();
  summary.heading("Data");
  summary.paragraph(fmt::format("{}: {}, {}, label '{}'.", format_list(data.input_names, 3),
                                format_count(data.rows, "row", "rows"),
                                format_count(std::ssize(data.features), "feature", "features"),
                                data.label));
  if (data.unlabelled_rows > 0) {
    summary.paragraph(fmt::format("Left out {} without a label.",
                                  format_count(data.unlabelled_rows, "row", "rows")));
  }
  std::vector<std::string> left_out;
  left_out.reserve(data.left_out.size());
  for (std::size_t at = 0; at < data.left_out.size(); ++at) {
    left_out.push_back(fmt::format("{} ({})", data.left_out[at], data.left_out_reasons[at]));
  }
  if (!left_out.empty()) {
    summary.paragraph(fmt::format("Columns left out: {}.", format_list(left_out, 50)));
  }

  TextTable classes{{"class", "rows", "share"}};
  double total = 0;
  for (const Weight count : data.class_counts) total += static_cast<double>(count);
  for (std::size_t at = 0; at < data.classes.size(); ++at) {
    const Weight count = data.class_counts[at];
    classes.rows.push_back({data.classes[at], format_count(count),
                            format_percent(static_cast<double>(count) / total)});
  }
  summary.table(std::move(classes));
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
