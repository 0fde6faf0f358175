#include "audit/votes.hpp"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

namespace leanset {

Votes collect_votes(const Table& table, Row row, Run group, std::span<const double> scores) {
  const ClassId own = table.labels[row];
  std::vector<Weight> copies(scores.size());
  for (std::uint64_t other = group.first; other < group.end(); ++other) {
    copies[table.labels[other]] = table.weight(other);
  }
  --copies[own];

  std::vector<ClassId> order(scores.size());
  std::iota(order.begin(), order.end(), ClassId{0});
  std::swap(order.front(), order[own]);
  const std::size_t listed = std::min(order.size(), Votes::most_classes);
  const auto all_copies = static_cast<double>(std::reduce(copies.begin(), copies.end()));
  const auto rank_of = [&](ClassId label) {
    return std::pair(-scores[label] - static_cast<double>(copies[label]) / (all_copies + 1), label);
  };
  std::ranges::partial_sort(order.begin() + 1, order.begin() + static_cast<std::ptrdiff_t>(listed),
                            order.end(), {}, rank_of);

  Votes votes{.row = row,
              .listed = static_cast<std::uint32_t>(listed),
              .all_copies = static_cast<float>(all_copies)};
  for (std::size_t at = 0; at < listed; ++at) {
    votes.classes[at] = order[at];
    votes.scores[at] = static_cast<float>(scores[order[at]]);
    votes.copies[at] = static_cast<float>(copies[order[at]]);
  }
  return votes;
}

}  // namespace leanset
