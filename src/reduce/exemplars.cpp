#include "reduce/exemplars.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "base/random.hpp"
#include "classify/svm/distances.hpp"
#include "parallel/map.hpp"
#include "reduce/affinity.hpp"
#include "reduce/one_r.hpp"
#include "table/distinct.hpp"
#include "table/shard.hpp"

// Affinity propagation takes time and memory in the square of the rows. So each class is cut into
// random blocks, which the ranks share, and the blocks' exemplars are clustered again, with the
// weights that they have gathered.

namespace leanset {
namespace {

/// A block's time grows with the square of its rows, and at this size its messages stay in cache.
constexpr std::size_t most_block_rows = 256;

struct WeightedRow {
  Row row;
  Weight weight;
};

/// The rows that are left of one class, and how many are wanted in the end.
struct ClassRemainder {
  std::vector<WeightedRow> members;
  std::size_t quota = 0;
  bool is_done = false;
};

struct ClassBlock {
  std::size_t label;
  std::vector<WeightedRow> members;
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
std::vector<ClassRemainder> share_out_rows(const Table& table, std::int64_t rows) {
  std::vector<ClassRemainder> classes(table.classes.size());
  for (Row row = 0; row < table.rows(); ++row) {
    classes[table.labels[row]].members.push_back({row, table.weight(row)});
  }
  const double share = static_cast<double>(rows) / static_cast<double>(table.rows());
  for (ClassRemainder& left : classes) {
    left.quota = std::max<std::size_t>(std::llround(share * left.members.size()), 1);
  }
  return classes;
}

/// Cuts each unfinished class into random blocks. The first round goes half the way to the quota,
/// as a ratio, and the second, among its exemplars, the rest. More follow only while there are
/// more blocks than rows wanted.
std::vector<ClassBlock> cut_blocks(std::vector<ClassRemainder>& classes, int round,
                                   std::uint64_t seed) {
  std::vector<ClassBlock> blocks;
  for (std::size_t label = 0; label < classes.size(); ++label) {
    ClassRemainder& left = classes[label];
    const std::size_t rows = left.members.size();
    if (left.is_done || rows <= left.quota) continue;
    const std::size_t count = (rows + most_block_rows - 1) / most_block_rows;
    const bool goes_half_way = round == 0 && count > 1;
    const auto half_way = static_cast<std::size_t>(std::sqrt(1.0 * rows * left.quota));
    const std::size_t wanted = std::max(goes_half_way ? half_way : left.quota, count);
    left.is_done = wanted == left.quota;

    Random(seed, round, label).shuffle(left.members);
    const auto first = left.members.begin();
    for (std::size_t b = 0; b < count; ++b) {
      blocks.push_back({label,
                        {first + rows * b / count, first + rows * (b + 1) / count},
                        wanted * (b + 1) / count - wanted * b / count});
    }
    left.members.clear();
  }
  return blocks;
}

/// A row's cost is its weight times its squared distance to its exemplar, in the space of `svm`.
std::vector<WeightedRow> exemplars_of(const ClassBlock& block, const Table& table,
                                      const svm::Encoding& encoding) {
  const std::size_t size = block.members.size();
  std::vector<Row> rows(size);
  std::ranges::transform(block.members, rows.begin(), &WeightedRow::row);
  const svm::Points points = encoding.encode(Communicator(), table, rows);
  Grid<double> costs({size, size});
  for (std::size_t first = 0; first < size; first += svm::block_rows) {
    const svm::PointBlock others(points, first);
    for (std::size_t i = 0; i < size; ++i) {
      const auto distances = others.squared_distances(points, i);
      const auto weight = static_cast<double>(block.members[i].weight);
      const auto row = costs.slice(i).subspan(first, std::min(svm::block_rows, size - first));
      for (std::size_t k = 0; k < row.size(); ++k) row[k] = weight * distances[k];
    }
  }

  const auto exemplar_of = choose_exemplars(costs, block.wanted);
  std::vector<WeightedRow> exemplars(size);
  for (std::size_t i = 0; i < size; ++i) {
    exemplars[i].row = rows[i];
    exemplars[exemplar_of[i]].weight += block.members[i].weight;
  }
  std::erase_if(exemplars, [](const WeightedRow& member) { return member.weight == 0; });
  return exemplars;
}

Sample as_sample(const std::vector<ClassRemainder>& classes) {
  std::vector<WeightedRow> all;
  for (const ClassRemainder& left : classes)
    all.insert(all.end(), left.members.begin(), left.members.end());
  std::ranges::sort(all, {}, &WeightedRow::row);
  Sample sample;
  for (const WeightedRow& member : all) {
    sample.rows.push_back(member.row);
    sample.weights.push_back(member.weight);
  }
  return sample;
}

}  // namespace

ExemplarReduction reduce_by_exemplars(const Communicator& comm, const Table& table,
                                      const ExemplarOptions& options) {
  auto features = best_features(one_r_scores(comm, table), options.features);
  const Table narrow = whole_distinct_rows(comm, shard_of(comm, take_features(table, features)));
  const svm::Encoding encoding(narrow, all_rows(narrow));

  std::vector<ClassRemainder> classes = share_out_rows(narrow, options.rows);
  for (int round = 0;; ++round) {
    const std::vector<ClassBlock> blocks = cut_blocks(classes, round, options.seed);
    if (blocks.empty()) break;
    const auto exemplars = parallel_map(comm, blocks.size(), [&](std::size_t b) {
      return exemplars_of(blocks[b], narrow, encoding);
    });
    for (std::size_t b = 0; b < blocks.size(); ++b) {
      auto& members = classes[blocks[b].label].members;
      members.insert(members.end(), exemplars[b].begin(), exemplars[b].end());
    }
  }
  return {std::move(features), take_rows(narrow, as_sample(classes))};
}

}  // namespace leanset
