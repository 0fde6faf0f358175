#include "reduce/rival.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "base/random.hpp"
#include "classify/svm/distances.hpp"
#include "parallel/map.hpp"
#include "reduce/affinity.hpp"
#include "table/distinct.hpp"
#include "table/shard.hpp"

namespace leanset {
namespace {

/// A block's time grows with the square of its rows, and at this size its messages stay in cache.
constexpr std::size_t most_block_rows = 256;

struct Candidate {
  Row row;
  Weight weight;
};

/// One class's rows on their way down to its quota.
struct Pool {
  std::vector<Candidate> candidates;
  std::size_t quota = 0;
  bool is_done = false;
};

struct Block {
  std::size_t label;
  std::vector<Candidate> candidates;
  std::size_t wanted;
};

std::vector<std::size_t> best_features(const std::vector<double>& scores, std::size_t count) {
  std::vector<std::size_t> features(scores.size());
  std::iota(features.begin(), features.end(), 0);
  std::ranges::sort(features, {}, [&](std::size_t f) { return std::pair(-scores[f], f); });
  features.resize(std::min(count, features.size()));
  std::ranges::sort(features);
  return features;
}

/// The classes share the rows in proportion to their distinct rows.
std::vector<Pool> make_pools(const Table& table, std::int64_t rows) {
  std::vector<Pool> pools(table.classes.size());
  for (Row row = 0; row < table.rows(); ++row) {
    pools[table.labels[row]].candidates.push_back({row, table.weight(row)});
  }
  const double share = static_cast<double>(rows) / static_cast<double>(table.rows());
  for (Pool& pool : pools) {
    pool.quota = std::max<std::size_t>(std::llround(share * pool.candidates.size()), 1);
  }
  return pools;
}

/// Deals each unfinished class into random blocks. The first round goes half the way to the quota,
/// as a ratio, and the second, among its exemplars, the rest. More follow only while there are
/// more blocks than rows wanted.
std::vector<Block> deal_blocks(std::vector<Pool>& pools, int round, std::uint64_t seed) {
  std::vector<Block> blocks;
  for (std::size_t label = 0; label < pools.size(); ++label) {
    Pool& pool = pools[label];
    const std::size_t rows = pool.candidates.size();
    if (pool.is_done || rows <= pool.quota) continue;
    const std::size_t count = (rows + most_block_rows - 1) / most_block_rows;
    const bool goes_half_way = round == 0 && count > 1;
    const auto half_way = static_cast<std::size_t>(std::sqrt(1.0 * rows * pool.quota));
    const std::size_t wanted = std::max(goes_half_way ? half_way : pool.quota, count);
    pool.is_done = wanted == pool.quota;

    Random(seed, round, label).shuffle(pool.candidates);
    const auto first = pool.candidates.begin();
    for (std::size_t b = 0; b < count; ++b) {
      blocks.push_back({label,
                        {first + rows * b / count, first + rows * (b + 1) / count},
                        wanted * (b + 1) / count - wanted * b / count});
    }
    pool.candidates.clear();
  }
  return blocks;
}

/// A row's cost is its weight times its squared distance to its exemplar, in the space of `svm`.
std::vector<Candidate> exemplars_of(const Block& block, const Table& table,
                                    const svm::Encoding& encoding) {
  const std::size_t size = block.candidates.size();
  std::vector<Row> rows(size);
  std::ranges::transform(block.candidates, rows.begin(), &Candidate::row);
  const svm::Points points = encoding.encode(Communicator(), table, rows);
  Grid<double> costs({size, size});
  for (std::size_t first = 0; first < size; first += svm::block_rows) {
    const svm::PointBlock others(points, first);
    for (std::size_t i = 0; i < size; ++i) {
      const svm::Block distances = others.squared_distances(points, i);
      const auto weight = static_cast<double>(block.candidates[i].weight);
      const auto row = costs.slice(i).subspan(first, std::min(svm::block_rows, size - first));
      for (std::size_t k = 0; k < row.size(); ++k) row[k] = weight * distances[k];
    }
  }

  const auto exemplar_of = choose_exemplars(costs, block.wanted);
  std::vector<Candidate> exemplars(size);
  for (std::size_t i = 0; i < size; ++i) {
    exemplars[i].row = rows[i];
    exemplars[exemplar_of[i]].weight += block.candidates[i].weight;
  }
  std::erase_if(exemplars, [](const Candidate& candidate) { return candidate.weight == 0; });
  return exemplars;
}

Sample as_sample(const std::vector<Pool>& pools) {
  std::vector<Candidate> all;
  for (const Pool& pool : pools)
    all.insert(all.end(), pool.candidates.begin(), pool.candidates.end());
  std::ranges::sort(all, {}, &Candidate::row);
  Sample sample;
  for (const Candidate& candidate : all) {
    sample.rows.push_back(candidate.row);
    sample.weights.push_back(candidate.weight);
  }
  return sample;
}

}  // namespace

RivalReduction reduce_by_exemplars(const Communicator& comm, const Table& table,
                                   const RivalOptions& options) {
  auto features = best_features(one_r_scores(comm, table), options.features);
  const Table narrow = whole_distinct_rows(comm, shard_of(comm, take_features(table, features)));
  const svm::Encoding encoding(narrow, all_rows(narrow));

  std::vector<Pool> pools = make_pools(narrow, options.rows);
  for (int round = 0;; ++round) {
    const std::vector<Block> blocks = deal_blocks(pools, round, options.seed);
    if (blocks.empty()) break;
    const auto exemplars = parallel_map(comm, blocks.size(), [&](std::size_t b) {
      return exemplars_of(blocks[b], narrow, encoding);
    });
    for (std::size_t b = 0; b < blocks.size(); ++b) {
      auto& candidates = pools[blocks[b].label].candidates;
      candidates.insert(candidates.end(), exemplars[b].begin(), exemplars[b].end());
    }
  }
  return {std::move(features), take_rows(narrow, as_sample(pools))};
}

}  // namespace leanset
