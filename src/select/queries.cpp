#include "select/queries.hpp"

#include <array>
#include <limits>
#include <numeric>

#include "base/random.hpp"
#include "table/distinct.hpp"

namespace leanset {
namespace {

/// The weight from which a row is certain, if the chances are to add up to `wanted`.
double certain_weight_for(const Communicator& comm, const Table& shard, std::int64_t wanted) {
  double bar = std::numeric_limits<double>::infinity();
  for (;;) {
    std::array<std::int64_t, 2> sums{};
    auto& [certain_rows, other_weight] = sums;
    for (std::size_t row = 0; row < shard.rows(); ++row) {
      const bool certain = static_cast<double>(shard.weight(row)) >= bar;
      certain_rows += certain;
      other_weight += certain ? 0 : shard.weight(row);
    }
    comm.sum_each(sums);
    const double next =
        static_cast<double>(other_weight) / static_cast<double>(wanted - certain_rows);
    if (!(next < bar)) return bar;
    bar = next;
  }
}

}  // namespace

void QueryDraw::for_each_drawn(const Table& table, auto use) const {
  std::vector<std::uint64_t> hashes;
  if (certain_weight_ > 1) hashes = hash_features(table);
  for (Row row = 0; row < table.rows(); ++row) {
    const auto weight = static_cast<double>(table.weight(row));
    if (weight >= certain_weight_) {
      use(row, certain_group);
      continue;
    }
    Random random(seed_, hashes[row], table.labels[row]);
    if (random.uniform() * certain_weight_ < weight) use(row, random.below(chance_groups));
  }
}

QueryDraw::QueryDraw(const Communicator& comm, const Table& shard, std::int64_t wanted,
                     std::uint64_t seed)
    : seed_(seed), group_sizes_(chance_groups + 1) {
  if (wanted < comm.sum(shard.rows())) certain_weight_ = certain_weight_for(comm, shard, wanted);

  std::array<std::int64_t, 3> sums{};
  auto& [total, certain, drawn_by_chance] = sums;
  for (const Weight weight : class_weights(shard)) total += weight;
  for_each_drawn(shard, [&](Row row, std::size_t group) {
    own_rows_.push_back(row);
    ++group_sizes_[group];
    (group == certain_group ? certain : drawn_by_chance) += shard.weight(row);
  });
  comm.sum_each(sums);
  comm.sum_each(group_sizes_);

  // Chance is in proportion to weight, so all that are drawn by chance stand for equal shares.
  total_weight_ = static_cast<double>(total);
  const double by_chance = std::accumulate(group_sizes_.begin(), group_sizes_.end() - 1, 0.0);
  if (by_chance == 0) return;
  chance_mass_ = static_cast<double>(total - certain) / total_weight_ / by_chance;
  mean_chance_ = static_cast<double>(drawn_by_chance) / by_chance / certain_weight_;
}

std::vector<Query> QueryDraw::queries_of(const Table& table) const {
  std::vector<Query> queries(table.rows());
  for_each_drawn(table, [&](Row row, std::size_t group) {
    const double own_mass = static_cast<double>(table.weight(row)) / total_weight_;
    queries[row] = {group == certain_group ? own_mass : chance_mass_,
                    static_cast<std::uint16_t>(group), table.labels[row]};
  });
  return queries;
}

}  // namespace leanset
