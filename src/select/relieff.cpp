// ReliefF (Kononenko, "Estimating attributes: analysis and extensions of RELIEF", ECML 1994). For a
// query x of class y, with H its k nearest other rows of that class and M(c) its k nearest of class
// c, feature f scores
//
//   sum over c != y of P(c) / (1 - P(y)) * mean of diff_f(x, M(c))  -  mean of diff_f(x, H),
//
// and its final score is the mean over the queries. Neighbours are exact and come from all the
// rows. Large data saves time only by sampling the queries, which adds a standard error.

#include "select/relieff.hpp"

#include <algorithm>
#include <cmath>

#include "base/assert.hpp"
#include "neighbours/index.hpp"
#include "select/query_budget.hpp"

namespace leanset {
namespace {

std::vector<Extent> extents_over_ranks(const Communicator& comm, const Table& shard) {
  std::vector<Extent> extents = extents_of(shard);
  for (const auto& part : comm.all_gather(extents)) {
    for (std::size_t feature = 0; feature < part.size(); ++feature) {
      extents[feature].include(part[feature]);
    }
  }
  return extents;
}

/// The method of random groups (Wolter, "Introduction to Variance Estimation", chapter 2). Each
/// group's sum differs by chance from its share of the total, and the squares of those differences
/// add up to the total's variance. The last factor corrects for sampling without replacement.
double standard_error(const Grid<double>& sums, std::size_t feature, const QueryDraw& draw) {
  double total = 0;
  double queries = 0;
  for (std::size_t group = 0; group < chance_groups; ++group) {
    total += sums(group, feature);
    queries += static_cast<double>(draw.group_sizes()[group]);
  }
  if (queries == 0) return 0;
  double squares = 0;
  for (std::size_t group = 0; group < chance_groups; ++group) {
    const double due = total * static_cast<double>(draw.group_sizes()[group]) / queries;
    squares += (sums(group, feature) - due) * (sums(group, feature) - due);
  }
  return std::sqrt(squares * (1 - draw.mean_chance()));
}

}  // namespace

Relief relieff(const Communicator& comm, const Shard& distinct, const RankingOptions& options,
               Monitor& monitor) {
  const Table& table = distinct.table;
  const Space space(Norm::manhattan, table, extents_over_ranks(comm, table));
  const std::int64_t wanted =
      options.queries ? *options.queries : default_queries(comm, distinct, space);
  const QueryDraw draw(comm, table, wanted, options.seed);

  LEANSET_ASSERT(std::ranges::find(table.labels, no_class) == table.labels.end());
  std::vector<Weight> classes = class_weights(table);
  comm.sum_each(classes);
  ReliefSums sums(space, std::move(classes));
  const ReliefJob job{comm, distinct, space, draw, sums, monitor};
  const auto row_bytes = static_cast<std::int64_t>(NeighbourIndex::bytes_per_row(space));
  if (comm.sum(table.rows()) * row_bytes <= options.index_bytes) {
    add_terms_from_whole_index(job);
  } else {
    add_terms_from_shards(job, options.index_bytes);
  }

  const Grid<double> by_group = sums.by_group(comm, table.features.size());
  Relief relief;
  for (std::size_t feature = 0; feature < table.features.size(); ++feature) {
    double score = 0;
    for (std::size_t group = 0; group <= chance_groups; ++group) score += by_group(group, feature);
    relief.scores.push_back(score);
    relief.errors.push_back(standard_error(by_group, feature, draw));
  }
  for (const std::int64_t size : draw.group_sizes()) relief.queries += size;
  return relief;
}

}  // namespace leanset
