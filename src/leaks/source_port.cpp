#include "leaks/source_port.hpp"

#include <algorithm>

#include "base/number_text.hpp"
#include "roles/by_value.hpp"

namespace leanset::leaks {
namespace {

constexpr double first_registered_port = 1024;
/// Linux's ephemeral ports start here. Other systems start at 49152 or 1024.
constexpr double first_ephemeral_port = 32768;
constexpr double last_port = 65535;

bool may_hold_ports(const Column& column) {
  if (!column.is_numeric()) return false;
  const auto numbers = column.numbers.span().subspan(1);
  return numbers.empty() || (numbers.front() >= 0 && numbers.back() <= last_port &&
                             std::ranges::all_of(numbers, is_whole));
}

std::int64_t count_from(const Column& column, double least) {
  const Code first = std::lower_bound(column.numbers.begin() + 1, column.numbers.end(), least) -
                     column.numbers.begin();
  if (first == column.numbers.size()) return 0;
  return column.codes.visit([&](auto codes) {
    return std::ranges::count_if(codes, [first](Code code) { return code >= first; });
  });
}

/// As in `address, port, address, port` and in `address, address, port, port`.
bool follows_an_address(const roles::Plan& plan, const std::string& column,
                        const roles::Findings& left_out) {
  const auto place = std::ranges::find(plan.columns, column);
  return place != plan.columns.begin() &&
         std::ranges::any_of(left_out, [&](const roles::Finding& finding) {
           return finding.kind == roles::FindingKind::address && finding.column == place[-1];
         });
}

}  // namespace

std::optional<std::size_t> find_source_port(const Communicator& comm, const roles::Plan& plan,
                                            const Table& shard, std::span<const NameSays> names,
                                            const roles::Findings& left_out) {
  if (std::ranges::count(left_out, roles::FindingKind::source_port, &roles::Finding::kind) > 0) {
    return std::nullopt;
  }
  const std::size_t features = shard.features.size();
  std::vector<std::int64_t> refuted(features);
  std::vector<std::int64_t> ephemeral(features);
  for (std::size_t at = 0; at < features; ++at) {
    refuted[at] = names[at].quantity || !may_hold_ports(shard.features[at]) ? 1 : 0;
    if (refuted[at] == 0) ephemeral[at] = count_from(shard.features[at], first_ephemeral_port);
  }
  comm.sum_each(refuted);
  comm.sum_each(ephemeral);
  const std::int64_t rows = comm.sum(std::ssize(shard.labels));
  for (std::size_t at = 0; at < features; ++at) {
    if (refuted[at] > 0 || 5 * ephemeral[at] < rows) continue;
    const Column& column = shard.features[at];
    // A 16-bit register or a checksum has the same range, but half of it is lower.
    const bool fits =
        follows_an_address(plan, column.name, left_out)
            ? 2 * comm.sum(count_from(column, first_registered_port)) > rows
            : 10 * ephemeral[at] >= 9 * rows && comm.sum(count_from(column, 60'000)) > 0;
    constexpr std::size_t many = roles::fewest_to_judge;
    if (fits && roles::count_different(comm, {column}, many).front() == many) return at;
  }
  return std::nullopt;
}

}  // namespace leanset::leaks
