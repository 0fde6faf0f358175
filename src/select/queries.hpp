#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "leanset/table.hpp"
#include "parallel/communicator.hpp"

namespace leanset {

/// ReliefF's neighbours in each class.
inline constexpr Weight relief_neighbours = 10;

/// Queries drawn by chance fall at random into this many groups, whose spread gives the standard
/// errors. Those that are certain to be drawn are one more group.
inline constexpr std::size_t chance_groups = 256;
inline constexpr std::size_t certain_group = chance_groups;

struct Query {
  /// The share of all rows that it stands for. Zero if the row is no query.
  double mass = 0;
  std::uint16_t group = certain_group;
  ClassId label = 0;
};

/// Poisson sampling: each row is drawn with a chance in proportion to its weight, up to certainty.
/// The draw follows from a row's values and the seed, so any rank can repeat it on any table that
/// has the row.
class QueryDraw {
 public:
  QueryDraw(const Communicator& comm, const Table& shard, std::int64_t wanted, std::uint64_t seed);

  /// For each row of the table.
  std::vector<Query> queries_of(const Table& table) const;
  /// The queries among the shard's rows.
  const std::vector<Row>& own_rows() const { return own_rows_; }
  /// The queries in each group, over all ranks.
  const std::vector<std::int64_t>& group_sizes() const { return group_sizes_; }
  /// The mean chance of the rows that are not certain, by weight.
  double mean_chance() const { return mean_chance_; }

 private:
  void for_each_drawn(const Table& table, auto use) const;

  std::uint64_t seed_;
  /// Rows of this weight or more are certain.
  double certain_weight_ = 1;
  double total_weight_ = 0;
  double chance_mass_ = 0;
  double mean_chance_ = 0;
  std::vector<Row> own_rows_;
  std::vector<std::int64_t> group_sizes_;
};

}  // namespace leanset
