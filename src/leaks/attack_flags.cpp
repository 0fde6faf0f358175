#include <algorithm>
#include <cstring>

#include "base/names.hpp"
#include "leaks/label_copies.hpp"
#include "leaks/rules.hpp"

namespace leanset::leaks {
namespace {

/// The code of a flag that is set, which no row may have. Nothing if the column is no flag.
std::optional<Code> code_when_set(const Column& column) {
  if (column.dictionary_size() > 3) return std::nullopt;
  if (!column.is_numeric()) {
    const std::string last = lower_case(column.words.span().back());
    if (last != "true" && last != "yes" && last != "1") return std::nullopt;
    return column.words.size() - 1;
  }
  const auto numbers = column.numbers.span().subspan(1);
  if (!std::ranges::all_of(numbers, [](double number) { return number == 0 || number == 1; })) {
    return std::nullopt;
  }
  return 1 + (std::ranges::find(numbers, 1) - numbers.begin());
}

/// The rows in which the flag is set. Nothing if one of them is normal, or if it is no flag.
std::optional<std::vector<Row>> flagged_attacks(const Table& shard, const Column& column) {
  const std::optional<Code> set = code_when_set(column);
  if (!set) return std::nullopt;
  // So small a dictionary has codes of one byte.
  const std::span<const std::byte> codes = column.codes.bytes();
  std::vector<Row> rows;
  for (std::size_t row = 0; row < codes.size(); ++row) {
    const void* const next = std::memchr(&codes[row], static_cast<int>(*set), codes.size() - row);
    if (next == nullptr) break;
    row = static_cast<const std::byte*>(next) - codes.data();
    if (shard.is_normal(shard.labels[row])) return std::nullopt;
    rows.push_back(row);
  }
  return rows;
}

}  // namespace

std::vector<std::size_t> find_attack_flags(const Communicator& comm, const Table& shard,
                                           std::span<const NameSays> names) {
  if (!shard.has_normal_class) return {};
  const std::size_t features = shard.features.size();
  std::vector<std::vector<Row>> flagged(features);
  std::vector<std::int64_t> refuted(features);
  std::vector<std::int64_t> sizes(features);
  for (std::size_t at = 0; at < features; ++at) {
    if (names[at].category || names[at].quantity) continue;
    std::optional<std::vector<Row>> rows = flagged_attacks(shard, shard.features[at]);
    refuted[at] = rows ? 0 : 1;
    flagged[at] = std::move(rows).value_or(std::vector<Row>());
    sizes[at] = std::ssize(flagged[at]);
  }
  comm.sum_each(refuted);
  comm.sum_each(sizes);
  const std::int64_t attacks = comm.sum(
      std::ranges::count_if(shard.labels, [&](ClassId label) { return !shard.is_normal(label); }));

  std::vector<bool> once(shard.rows());
  std::vector<bool> twice(shard.rows());
  std::int64_t covered = 0;
  for (std::size_t at = 0; at < features; ++at) {
    // A flag for all attacks is a copy of the label by itself.
    if (refuted[at] > 0 || sizes[at] == attacks) flagged[at].clear();
    for (const Row row : flagged[at]) {
      covered += once[row] ? 0 : 1;
      twice[row] = once[row];
      once[row] = true;
    }
  }
  if (comm.sum(covered) < attacks) return {};

  // A real feature may also be set only in attacks. So a flag counts only if it marks some row that
  // no other flag does.
  std::vector<std::int64_t> alone(features);
  for (std::size_t at = 0; at < features; ++at) {
    alone[at] = std::ranges::count_if(flagged[at], [&](Row row) { return !twice[row]; });
  }
  comm.sum_each(alone);
  std::vector<std::size_t> flags;
  for (std::size_t at = 0; at < features; ++at) {
    if (alone[at] > 0) flags.push_back(at);
  }
  const std::int64_t normal_rows = comm.sum(std::ssize(shard.labels)) - attacks;
  if (std::min(attacks, normal_rows) < fewest_on_a_side * std::ssize(flags)) return {};
  return flags;
}

}  // namespace leanset::leaks
