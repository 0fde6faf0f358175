// Counting every feature by label would add a third to the time of reading. So a sample of each
// label's rows rules most features out, and only the others are counted in full. A feature that
// copies the label without error does so in any sample, and is never ruled out.

#include "leaks/leaks.hpp"

#include <algorithm>
#include <map>

#include "base/joined.hpp"
#include "leaks/give_aways.hpp"
#include "leaks/label_copies.hpp"
#include "leaks/row_order.hpp"
#include "leaks/rules.hpp"
#include "leaks/source_port.hpp"
#include "roles/by_value.hpp"

namespace leanset::leaks {
namespace {

using roles::FindingKind;
using roles::Findings;

/// What the sample leaves possible.
struct Suspects {
  /// For each feature.
  std::vector<std::int64_t> copies_label;
  std::vector<Rule> rules;
};

Suspects find_suspects(const Communicator& comm, const Shard& shard, const LabelledRows& rows) {
  const std::vector<Column>& features = shard.table.features;
  // In a sample, a column with many different numbers has each only once, and so would seem to
  // determine the label. Such columns are ruled out first.
  std::vector<std::int64_t> has_many(features.size());
  std::ranges::transform(features, has_many.begin(), [](const Column& column) {
    return column.numbers.size() > most_codes + 1 ? 1 : 0;
  });
  comm.sum_each(has_many);

  std::vector<std::int64_t> copies_label(features.size());
  std::vector<std::vector<Rule>> rules;
  const RuleSearch search{shard.table, rows.class_of_label, Against::all_others,
                          least_f1_on_sample};
  for_each_owned_feature(comm, sample_rows(rows, shard),
                         [&](std::size_t at, const Column& column, const Counts& counts) {
                           copies_label[at] =
                               has_many[at] == 0 && may_copy_label(rows, column, counts);
                           rules.push_back(rules_of_feature(search, at, column, counts));
                         });
  comm.sum_each(copies_label);
  return {copies_label, joined(comm.all_gather(joined(rules)))};
}

struct Verdict {
  std::size_t feature;
  FindingKind kind;
};

std::vector<Verdict> judge_counts(const Communicator& comm, const Shard& shard,
                                  const LabelledRows& rows, const Suspects& suspects,
                                  std::span<const NameSays> names) {
  const RowOrder order(comm, shard, rows);
  std::vector<std::size_t> counted;
  for (std::size_t at = 0; at < names.size(); ++at) {
    if (!names[at].feature && (suspects.copies_label[at] > 0 || order.may_follow(at))) {
      counted.push_back(at);
    }
  }
  std::vector<Verdict> owned;
  for_each_owned_feature(comm, take_features(rows.table, counted),
                         [&](std::size_t place, const Column& column, const Counts& counts) {
                           const std::size_t at = counted[place];
                           const ValueProfile profile = profile_values(column, counts);
                           std::optional<FindingKind> kind;
                           if (suspects.copies_label[at] > 0)
                             kind = judge_copy(rows, column, counts, profile, names[at]);
                           if (!kind) kind = order.judge(at, column, profile, names[at]);
                           if (kind) owned.push_back({at, *kind});
                         });
  return joined(comm.all_gather(owned));
}

/// By feature.
std::map<std::size_t, FindingKind> find_leaks(const Communicator& comm, const roles::Plan& plan,
                                              const Shard& shard, const LabelledRows& rows,
                                              const Suspects& suspects, const Findings& left_out) {
  const Table& table = shard.table;
  if (comm.sum(std::ssize(table.labels)) < roles::fewest_to_judge) return {};
  std::vector<NameSays> names;
  names.reserve(table.features.size());
  for (const Column& column : table.features) names.push_back(read_name(plan, column.name));

  std::map<std::size_t, FindingKind> leaks;
  for (const auto [feature, kind] : judge_counts(comm, shard, rows, suspects, names)) {
    leaks.emplace(feature, kind);
  }
  for (const std::size_t flag : find_attack_flags(comm, table, names)) {
    leaks.emplace(flag, FindingKind::second_label);
  }
  if (const auto port = find_source_port(comm, plan, table, names, left_out)) {
    leaks.emplace(*port, FindingKind::source_port);
  }
  std::erase_if(leaks, [&](const auto& leak) { return names[leak.first].feature; });
  if (leaks.size() == names.size()) leaks.clear();
  return leaks;
}

}  // namespace

Judgement judge_values(const Communicator& comm, const roles::Plan& plan, const Shard& shard,
                       const Column* label, const Findings& left_out) {
  const Table& table = shard.table;
  const LabelledRows rows = label_rows(comm, table, label);
  Suspects suspects = label ? find_suspects(comm, shard, rows)
                            : Suspects{std::vector<std::int64_t>(table.features.size())};
  const auto leaks = find_leaks(comm, plan, shard, rows, suspects, left_out);

  Judgement judgement;
  for (const auto& [feature, kind] : leaks) {
    roles::Finding finding = roles::usual_finding(table.features[feature].name, kind);
    if (kind == FindingKind::second_label) finding.reason += ": it encodes " + plan.label;
    judgement.findings.push_back(std::move(finding));
  }
  std::erase_if(suspects.rules, [&](const Rule& rule) { return leaks.contains(rule.feature); });
  judgement.give_aways = confirm_give_aways(comm, table, std::move(suspects.rules));
  return judgement;
}

Findings judge_without_batches(const Communicator& comm, const roles::Plan& plan,
                               const Shard& shard, const Column& label, bool label_is_numbers,
                               std::span<const roles::Mark> marks, const Findings& left_out) {
  Table table = shard.table;
  std::vector<Row> rows;
  std::vector<std::int64_t> batch_cells(table.features.size());
  for (Row row = 0; row < marks.size(); ++row) {
    if (marks[row] == roles::Mark::none) rows.push_back(row);
    for (std::size_t at = 0; at < batch_cells.size() && marks[row] != roles::Mark::none; ++at) {
      batch_cells[at] += table.features[at].codes[row] != missing_code;
    }
  }
  if (comm.sum(std::ssize(rows)) == 0) return {};
  comm.sum_each(batch_cells);

  table.metadata = {label};
  const Shard others{take_rows_and_numbers(table, rows),
                     take_rows(comm, {{.labels = table.labels}, shard.runs}, rows).runs};
  const Column& labels = others.table.metadata.front();
  // A later finding on a column replaces an earlier one.
  Findings findings =
      joined(std::vector{judge_values(comm, plan, others, &labels, left_out).findings,
                         roles::find_copies(comm, plan, others.table, &labels, label_is_numbers),
                         roles::find_row_numbers(comm, plan, others.table)});
  const roles::Names names = feature_names(table);
  std::erase_if(findings, [&](const roles::Finding& finding) {
    const auto feature = std::ranges::find(names, finding.column) - names.begin();
    return batch_cells[feature] > 0 &&
           (finding.kind == FindingKind::copy || finding.kind == FindingKind::second_label);
  });
  return findings;
}

}  // namespace leanset::leaks
