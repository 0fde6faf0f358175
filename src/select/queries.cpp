#include "select/queries.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "leanset/base/random.hpp"
#include "leanset/neighbours/index.hpp"
#include "leanset/table/distinct.hpp"

namespace leanset {
namespace {

constexpr std::int64_t most_queries = 250'000;
constexpr std::int64_t fewest_queries = 1'000;
/// In the index's units of work: about half a minute of one core.
constexpr double work_allowed = 1e11;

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

/// Rows at even steps through the whole table, whose order is canonical and unrelated to values.
Table pilot_rows(const Communicator& comm, const Shard& distinct, std::uint64_t step) {
  std::vector<Row> rows;
  Row first_of_run = 0;
  for (const Run& run : distinct.runs) {
    for (std::uint64_t at = (step - run.first % step) % step; at < run.count; at += step) {
      rows.push_back(first_of_run + at);
    }
    first_of_run += run.count;
  }
  return replicate_rows(comm, distinct, rows);
}

/// The work of one query among `rows` rows, of which `pilot` is a sample. The tree's work is
/// counted on the sample and on an eighth of it, and extended as a power of the size.
double expected_work(const Space& space, const Table& table, const Sample& pilot,
                     std::span<const double> probes, std::int64_t rows) {
  const auto work_among = [&](std::size_t count) {
    Sample some = pilot;
    some.rows.resize(count);
    some.weights.resize(count);
    return NeighbourIndex(Communicator(), space, table, some).tree_work(probes, relief_neighbours) *
           static_cast<double>(space.width()) / static_cast<double>(probes.size());
  };
  const double sweep = sweep_work(space, rows);
  const std::size_t size = pilot.rows.size();
  if (size < 8) return rows > 0 ? sweep : 0;
  const double work = work_among(size);
  const double power = std::clamp(std::log2(work / work_among(size / 8)) / 3, 0.0, 1.0);
  const double growth = static_cast<double>(rows) / static_cast<double>(size);
  return std::min(sweep, work * std::pow(growth, power));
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

std::int64_t default_queries(const Communicator& comm, const Shard& distinct, const Space& space) {
  std::vector<std::int64_t> class_rows(distinct.table.classes.size());
  for (const ClassId label : distinct.table.labels) ++class_rows[label];
  comm.sum_each(class_rows);
  const std::int64_t rows = std::accumulate(class_rows.begin(), class_rows.end(), std::int64_t{0});
  if (rows <= most_queries) return rows;

  const std::size_t pilot_size = 8 * NeighbourIndex::batch_size(space);
  const Table pilot = pilot_rows(comm, distinct, rows / pilot_size);
  std::vector<Row> probe_rows(128);
  std::iota(probe_rows.rbegin(), probe_rows.rend(), pilot.rows() - probe_rows.size());
  std::vector<double> probes;
  space.locate(pilot, probe_rows, probes);

  const std::vector<Sample> classes = rows_by_class(pilot);
  std::int64_t work = 0;
  for (std::size_t label = comm.rank(); label < classes.size(); label += comm.size()) {
    work += std::llround(expected_work(space, pilot, classes[label], probes, class_rows[label]));
  }
  const double allowed = work_allowed / static_cast<double>(comm.sum(work));
  return std::clamp<std::int64_t>(std::llround(allowed), fewest_queries, most_queries);
}

Table replicate_rows(const Communicator& comm, const Shard& shard, std::span<const Row> rows) {
  Shard taken = take_rows(comm, shard, rows);
  taken.table.asides.clear();
  // The shard's dictionaries may be far longer than these rows, and must not travel.
  std::vector<double> cells(rows.size());
  for (Column& column : taken.table.features) {
    if (!column.is_numeric() || column.numbers.size() <= rows.size()) continue;
    for (std::size_t row = 0; row < rows.size(); ++row)
      cells[row] = column.numbers[column.codes[row]];
    column = numeric_column(column.name, cells);
  }
  return replicate(comm, taken);
}

}  // namespace leanset
