#include "select/ranking.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include "base/option_name.hpp"
#include "select/count_scores.hpp"
#include "select/relieff.hpp"
#include "table/counts.hpp"

namespace leanset {
namespace {

std::vector<CountScores> score_counts(const Communicator& comm, const Table& shard) {
  struct Scored {
    std::size_t feature;
    CountScores scores;
  };
  std::vector<Scored> own;
  for_each_owned_feature(
      comm, shard, [&](std::size_t feature, const Column& column, const Counts& counts) {
        own.push_back({feature, count_scores(column, counts, shard.classes.size())});
      });
  std::vector<CountScores> scores(shard.features.size());
  for (const auto& part : comm.all_gather(own)) {
    for (const Scored& scored : part) scores[scored.feature] = scored.scores;
  }
  return scores;
}

}  // namespace

RankingOptions ranking_options(std::optional<std::int64_t> queries, std::uint64_t seed) {
  if (queries) require_at_least(option_name("queries"), *queries, 100);
  return {.seed = seed, .queries = queries};
}

Ranking rank_features(const Communicator& comm, const Shard& distinct,
                      const RankingOptions& options, Monitor& monitor) {
  return monitor.time(comm, "ranking", [&] {
    Ranking ranking{.features = feature_names(distinct.table)};
    for (const CountScores& scores : score_counts(comm, distinct.table)) {
      ranking.info_gain.push_back(scores.info_gain);
      ranking.chi_squared.push_back(scores.chi_squared);
      ranking.gain_ratio.push_back(scores.gain_ratio);
      ranking.symmetric_uncertainty.push_back(scores.symmetric_uncertainty);
    }
    Relief relief = relieff(comm, distinct, options, monitor);
    ranking.relieff = std::move(relief.scores);
    ranking.relieff_error = std::move(relief.errors);
    ranking.distinct_rows = comm.sum(distinct.table.rows());
    ranking.relieff_queries = relief.queries;
    if (ranking.distinct_rows <= relief_neighbours) {
      monitor.note("too few rows to tell the features apart: only " +
                   std::to_string(ranking.distinct_rows) + " are distinct");
    }
    return ranking;
  });
}

std::vector<std::size_t> above_mean(const std::vector<double>& scores) {
  if (scores.empty()) return {};
  const double mean =
      std::accumulate(scores.begin(), scores.end(), 0.0) / static_cast<double>(scores.size());
  // The mean of equal scores can round to just below them.
  const double bar = std::max(mean, *std::min_element(scores.begin(), scores.end()));
  std::vector<std::size_t> places;
  for (std::size_t place = 0; place < scores.size(); ++place) {
    if (scores[place] > bar) places.push_back(place);
  }
  return places;
}

std::vector<std::size_t> selected_features(const Ranking& ranking) {
  std::set<std::size_t> chosen;
  for (const auto* scores : {&ranking.relieff, &ranking.chi_squared, &ranking.info_gain}) {
    for (const std::size_t feature : above_mean(*scores)) chosen.insert(feature);
  }
  if (!chosen.empty()) return {chosen.begin(), chosen.end()};
  std::vector<std::size_t> all(ranking.features.size());
  std::iota(all.begin(), all.end(), 0);
  return all;
}

}  // namespace leanset
