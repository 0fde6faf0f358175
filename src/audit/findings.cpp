#include "audit/findings.hpp"

#include <algorithm>
#include <numeric>
#include <set>
#include <string>
#include <tuple>
#include <utility>

#include "base/joined.hpp"
#include "io/origin.hpp"
#include "roles/renaming.hpp"
#include "table/distinct.hpp"

namespace leanset {
namespace {

/// A row of a shard, on its way to the root.
struct MarkedRow {
  std::int64_t source_row = 0;
  ClassId label = 0;
  std::uint32_t feature = 0;
  double value = 0;
};

/// For each group of distinct rows, the first position in the input that has its features.
std::vector<std::int64_t> first_with_features(const Table& distinct, const RowGroups& groups) {
  std::vector<std::int64_t> first(groups.first_row.size(), INT64_MAX);
  for (Row row = 0; row < distinct.rows(); ++row) {
    std::int64_t& least = first[groups.group_of_row[row]];
    least = std::min(least, distinct.source_rows[row]);
  }
  return first;
}

}  // namespace

AuditedRows::AuditedRows(const Communicator& comm, const Data& data) : comm_(comm), data_(data) {
  MappedDistinctRows mapped = distinct_rows_with_map(comm, data.shard);
  distinct_ = replicate(comm, std::move(mapped.distinct));
  const std::vector<std::int64_t> rows = joined(comm.gather(mapped.position_of_row));
  const std::vector<std::int64_t> positions = joined(comm.gather(data.shard.table.source_rows));
  if (!comm.is_root()) return;

  starts_.resize(distinct_.rows() + 1);
  for (const std::int64_t row : rows) ++starts_[row];
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  copies_.resize(rows.size());
  for (std::size_t at = 0; at < rows.size(); ++at) copies_[--starts_[rows[at]]] = positions[at];
  for (Row row = 0; row < distinct_.rows(); ++row) {
    std::sort(copies_.data() + starts_[row], copies_.data() + starts_[row + 1]);
  }
}

std::span<const std::int64_t> AuditedRows::copies_of(Row row) const {
  return std::span(copies_).subspan(starts_[row], starts_[row + 1] - starts_[row]);
}

RowFinding AuditedRows::finding_at(std::int64_t source_row, RowFault fault, ClassId label) const {
  return {source_row, data_.origin->source_of(source_row), fault,
          label == no_class ? std::string() : distinct_.classes[label]};
}

void AuditedRows::add_copies(Row row, RowFault fault, const RowFinding& details,
                             RowFindings& findings) const {
  for (const std::int64_t source_row : copies_of(row)) {
    // The first copy is the original.
    if (fault == RowFault::duplicate && source_row == details.other_row) continue;
    RowFinding& found = findings.emplace_back(finding_at(source_row, fault, distinct_.labels[row]));
    found.suggested = details.suggested;
    found.score = details.score;
    found.other_row = details.other_row;
  }
}

void AuditedRows::list_duplicates_and_conflicts(RowFindings& findings) const {
  if (!comm_.is_root()) return;
  const std::vector<Row> group_of = group_by_features(distinct_).group_of_row;
  // The commonest class of a group is first, and of equally common ones the earliest.
  const auto rank_of = [&](Row row) {
    return std::pair(-distinct_.weight(row), distinct_.source_rows[row]);
  };
  std::vector<Row> group;
  for (Row next = 0; next < distinct_.rows();) {
    group.assign(1, next++);
    while (next < distinct_.rows() && group_of[next] == group_of[next - 1]) group.push_back(next++);
    std::ranges::sort(group, {}, rank_of);
    for (const Row row : group) {
      add_copies(row, RowFault::duplicate, {.other_row = distinct_.source_rows[row]}, findings);
      if (group.size() == 1) continue;
      const Row other = group[row == group.front() ? 1 : 0];
      RowFinding details{.other_row = distinct_.source_rows[other]};
      if (distinct_.weight(other) > distinct_.weight(row)) {
        details.suggested = distinct_.classes[distinct_.labels[other]];
      }
      add_copies(row, RowFault::conflict, details, findings);
    }
  }
}

void AuditedRows::list(std::span<const OutvotedRow> outvoted, RowFindings& findings) const {
  if (!comm_.is_root()) return;
  for (const OutvotedRow& one : outvoted) {
    add_copies(one.row, one.is_suspect ? RowFault::suspect_label : RowFault::ambiguous,
               {.suggested = distinct_.classes[one.likely_class], .score = one.chance}, findings);
  }
}

void AuditedRows::list(std::span<const NearDuplicate> near_duplicates,
                       RowFindings& findings) const {
  if (!comm_.is_root()) return;
  // A row's later copies are listed as duplicates.
  for (const auto& [row, original, distance] : near_duplicates) {
    RowFinding& found = findings.emplace_back(
        finding_at(distinct_.source_rows[row], RowFault::near_duplicate, distinct_.labels[row]));
    found.score = distance;
    found.other_row = distinct_.source_rows[original];
  }
}

void AuditedRows::list_shared_rows(const AuditedRows& test, RowFindings& findings) const {
  if (!comm_.is_root()) return;
  const RowGroups groups = group_by_features(distinct_);
  const std::vector<std::int64_t> first_in_training = first_with_features(distinct_, groups);
  std::vector<std::int64_t> first_in_test(first_in_training.size(), INT64_MAX);
  const std::vector<Row> matches = first_duplicates(distinct_, test.distinct_);
  for (Row row = 0; row < matches.size(); ++row) {
    if (matches[row] == distinct_.rows()) continue;
    const Row group = groups.group_of_row[matches[row]];
    first_in_test[group] = std::min(first_in_test[group], test.distinct_.source_rows[row]);
    test.add_copies(row, RowFault::also_in_training, {.other_row = first_in_training[group]},
                    findings);
  }
  for (Row row = 0; row < distinct_.rows(); ++row) {
    const std::int64_t other = first_in_test[groups.group_of_row[row]];
    if (other != INT64_MAX) add_copies(row, RowFault::also_in_test, {.other_row = other}, findings);
  }
}

void AuditedRows::list_absurd_cells(RowFault fault, RowFindings& findings) const {
  const Table& table = data_.shard.table;
  std::vector<MarkedRow> own;
  own.reserve(data_.absurd_cells.size());
  for (const auto& [row, feature, value] : data_.absurd_cells) {
    own.push_back({table.source_rows[row], table.labels[row], feature, value});
  }
  for (const MarkedRow& cell : joined(comm_.gather(own))) {
    RowFinding& found = findings.emplace_back(finding_at(cell.source_row, fault, cell.label));
    found.suggested = table.features[cell.feature].name;
    found.score = cell.value;
  }
}

void AuditedRows::list_unseen_labels(const UnseenLabels& labels, RowFindings& findings) const {
  std::set<std::string> keys;
  for (const UnseenLabel& one : labels) keys.insert(roles::typed_key_of(one.label));
  const Column& column = data_.labels;
  std::vector<std::uint8_t> is_unseen(column.words.size());
  for (std::size_t code = 1; code < is_unseen.size(); ++code) {
    is_unseen[code] = keys.contains(roles::typed_key_of(column.words[code]));
  }
  const Table& table = data_.shard.table;
  std::vector<MarkedRow> own;
  for (Row row = 0; row < table.rows(); ++row) {
    if (is_unseen[column.codes[row]] != 0)
      own.push_back({table.source_rows[row], table.labels[row]});
  }
  for (const MarkedRow& one : joined(comm_.gather(own))) {
    findings.push_back(finding_at(one.source_row, RowFault::unseen_label, one.label));
  }
}

void sort_findings(RowFindings& findings) {
  // Findings are large, so only their keys are sorted.
  using Key = std::tuple<RowFault, double, std::int64_t, std::size_t>;
  std::vector<Key> keys;
  keys.reserve(findings.size());
  for (const RowFinding& one : findings) {
    const double urgency = one.finding == RowFault::suspect_label ? one.score : 0;
    keys.emplace_back(one.finding, -urgency, one.source_row, keys.size());
  }
  std::ranges::sort(keys);
  RowFindings sorted;
  sorted.reserve(keys.size());
  for (const Key& key : keys) sorted.push_back(std::move(findings[std::get<3>(key)]));
  findings = std::move(sorted);
}

}  // namespace leanset
