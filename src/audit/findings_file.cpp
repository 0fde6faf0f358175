#include "audit/findings_file.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <cmath>
#include <iterator>

#include "export/cell_text.hpp"
#include "export/text_file.hpp"

namespace leanset {

void write_findings(const RowFindings& findings, const std::string& path, bool overwrite) {
  TextFile file(path, overwrite);
  const auto cell = [](const std::string& text) { return cell_text(text, ExportFormat::csv); };
  std::string text = "source_row,source,finding,class,suggested,score,other_row\n";
  const auto out = std::back_inserter(text);
  for (const RowFinding& one : findings) {
    fmt::format_to(out, FMT_COMPILE("{},{},{},{},{},"), one.source_row, cell(one.source),
                   row_fault_names[static_cast<std::size_t>(one.finding)], cell(one.class_name),
                   cell(one.suggested));
    if (!std::isnan(one.score)) fmt::format_to(out, FMT_COMPILE("{}"), one.score);
    text += ',';
    if (one.other_row >= 0) fmt::format_to(out, FMT_COMPILE("{}"), one.other_row);
    text += '\n';
    constexpr std::size_t piece_bytes = 1 << 20;
    if (text.size() < piece_bytes) continue;
    file.write(text);
    text.clear();
  }
  file.write(text);
  file.commit();
}

}  // namespace leanset
