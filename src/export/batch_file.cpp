#include "export/batch_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "export/source_rows.hpp"
#include "io/origin.hpp"
#include "roles/added_columns.hpp"
#include "roles/by_name.hpp"
#include "roles/layouts.hpp"

namespace leanset {
namespace {

using roles::Names;

/// Of all the pool's tables, each once.
Names columns_of(const RowOrigin& pool) {
  Names columns;
  for (const RowOrigin::SourceTable& table : pool.tables) {
    for (const std::string& name : table.names) {
      if (std::ranges::find(columns, name) == columns.end()) columns.push_back(name);
    }
  }
  return columns;
}

/// The columns that would tell the analyst the answer, or be read back as labels.
Names columns_to_empty(const Names& columns, const DataSummary& data) {
  Names labels = roles::label_columns(columns);
  for (const std::string& name : {data.label, data.coarse_label}) {
    if (!name.empty()) labels.push_back(name);
  }
  const std::string second_label =
      roles::usual_finding("", roles::FindingKind::second_label).reason;
  for (std::size_t at = 0; at < data.left_out.size(); ++at) {
    const std::string& reason = data.left_out_reasons[at];
    const auto is_copied = [&](const std::string& label) { return reason == "a copy of " + label; };
    if (reason.starts_with(second_label) || std::ranges::any_of(labels, is_copied)) {
      labels.push_back(data.left_out[at]);
    }
  }
  Names emptied = columns;
  std::erase_if(emptied, [&](const std::string& name) {
    return !roles::lists(labels, name) || roles::lists(data.features, name);
  });
  return emptied;
}

std::string reason_in_words(const PickedRow& row) {
  switch (row.reason) {
    case PickReason::unsure:
      return fmt::format("unsure between {} and {}", row.guess, row.other_class);
    case PickReason::like_rare:
      return "like the rare class " + row.other_class;
    case PickReason::unlike:
      return "unlike anything labelled";
    case PickReason::random:
      break;
  }
  return std::string(roles::random_reason);
}

}  // namespace

std::string label_to_fill_in(const DataSummary& data, const RowOrigin& pool) {
  if (!data.label.empty()) return data.label;
  const Names columns = columns_of(pool);
  const std::optional<std::size_t> usual = roles::find_usual_label(columns);
  return usual ? columns[*usual] : "label";
}

void write_batch(const PickedBatch& batch, const DataSummary& data, const RowOrigin& pool,
                 const std::vector<std::string>& hidden, const std::string& path,
                 const Context& context) {
  std::vector<std::int64_t> positions;
  Names sources;
  Names guesses;
  Names reasons;
  for (const PickedRow& row : batch.rows) {
    positions.push_back(row.source_row);
    sources.push_back(pool.source_of(row.source_row));
    guesses.push_back(row.guess);
    reasons.push_back(reason_in_words(row));
  }
  const Names columns = columns_of(pool);
  WriteRowsOptions writing{.export_path = path};
  const auto add = [&](const std::string& name, auto cells) {
    writing.added.push_back({roles::name_to_add(columns, name), Array(std::move(cells))});
  };
  add("source_row", positions);
  add("source", std::move(sources));
  add("guess", std::move(guesses));
  add("reason", std::move(reasons));

  Names emptied = columns_to_empty(columns, data);
  emptied.insert(emptied.end(), hidden.begin(), hidden.end());
  if (std::ranges::find(emptied, batch.label) == emptied.end()) emptied.push_back(batch.label);
  const Array<std::string> blanks(Names(batch.rows.size()));
  for (std::string& name : emptied) writing.added.push_back({std::move(name), blanks});
  write_source_rows(pool, positions, writing, context.overwrite, context.should_stop);
}

}  // namespace leanset
