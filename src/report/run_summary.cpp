#include <fmt/format.h>

#include "io/read.hpp"
#include "report/sections.hpp"
#include "report/text.hpp"

namespace leanset {

void summarise_data(const DataSummary& data, Summary& summary) {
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

void summarise_timing(const Timing& timing, int ranks, Summary& summary) {
  if (timing.phases.empty()) return;
  summary.heading(fmt::format("Time on {}", format_count(ranks, "rank", "ranks")));
  TextTable table{{"phase", "time", "peak memory"}};
  if (ranks > 1) table.header.insert(table.header.end(), {"imbalance", "sent"});
  for (std::size_t at = 0; at < timing.phases.size(); ++at) {
    table.rows.push_back({timing.phases[at], format_seconds(timing.seconds[at]),
                          format_bytes(timing.peak_memory[at]),
                          format_fixed(timing.imbalance[at], 2),
                          format_bytes(timing.bytes_sent[at])});
    table.rows.back().resize(table.header.size());
  }
  summary.table(std::move(table));
}

}  // namespace leanset
