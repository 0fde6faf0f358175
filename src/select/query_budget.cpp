#include "select/query_budget.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "neighbours/index.hpp"
#include "select/queries.hpp"
#include "table/by_class.hpp"

namespace leanset {
namespace {

constexpr std::int64_t most_queries = 250'000;
constexpr std::int64_t fewest_queries = 1'000;
/// In the index's units of work: about half a minute of one core.
constexpr double work_allowed = 1e11;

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
  const double work_of_eighth = work_among(size / 8);
  if (std::isinf(work + work_of_eighth)) return sweep;
  const double power = std::clamp(std::log2(work / work_of_eighth) / 3, 0.0, 1.0);
  const double growth = static_cast<double>(rows) / static_cast<double>(size);
  return std::min(sweep, work * std::pow(growth, power));
}

}  // namespace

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

}  // namespace leanset
