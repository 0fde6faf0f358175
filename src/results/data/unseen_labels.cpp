#include <fmt/format.h>

#include "archive/layout.hpp"
#include "report/text.hpp"
#include "results/data/data.hpp"

namespace leanset {
namespace {

void lay_out(const ArchiveLayout& group, UnseenLabels& labels) {
  group.column(axis::labels, axis::labels, labels, &UnseenLabel::label);
  group.column("label_classes", axis::labels, labels, &UnseenLabel::class_name);
  group.column("test_rows", axis::labels, labels, &UnseenLabel::test_rows);
  group.require_counts("test_rows", labels, &UnseenLabel::test_rows);
}

}  // namespace

void lay_out_unseen_labels(const ArchiveLayout& root, Results& results) {
  lay_out_part<UnseenLabels>(root.group("unseen_labels"), results, lay_out);
}

void summarise_unseen_labels(const Results& results, Summary& summary) {
  const auto* const unseen = results.find<UnseenLabels>();
  if (unseen == nullptr || unseen->empty()) return;
  TextTable table{{"label", "class", "test rows"}};
  std::vector<std::string> names;
  Weight rows = 0;
  for (const UnseenLabel& one : *unseen) {
    table.rows.push_back({one.label, one.class_name, format_count(one.test_rows)});
    names.push_back(shorten(one.label, longest_name_in_caveat));
    rows += one.test_rows;
  }
  // An audit's verdict says it.
  if (!results.find<Audit>()) {
    summary.caveat(fmt::format(
        "{} {} that training lacks ({}). More rows of the known ones will not teach {}.",
        format_count(rows, "test row has", "test rows have"),
        names.size() == 1 ? "a label" : format_count(std::ssize(names), "label", "labels"),
        format_list(names, 3), names.size() == 1 ? "it" : "them"));
  }
  summary.heading("Labels that training lacks");
  summary.table(std::move(table));
}

}  // namespace leanset
