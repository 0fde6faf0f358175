#include "leanset/neighbours/index.hpp"

#include <algorithm>

#include "neighbours/partition.hpp"
#include "neighbours/tree.hpp"

namespace leanset {
namespace {

/// Getting the rows ready for a sweep costs as much as sweeping them with this many queries.
constexpr double sweep_overhead = 24;
/// The tree may fall behind by this many swept queries before it is given up.
constexpr double patience = 8;

}  // namespace

NeighbourIndex::NeighbourIndex(const Communicator& comm, const Space& space, const Table& table,
                               const Sample& sample)
    : tree_(std::make_shared<Tree>(build_tree(comm, space, table, sample))) {}

std::size_t NeighbourIndex::bytes_per_row(const Space& space) {
  return space.width() * (sizeof(double) + sizeof(float)) + sizeof(Row) + sizeof(Weight);
}

std::size_t NeighbourIndex::batch_size(const Space& space) {
  return std::clamp<std::size_t>((std::size_t{1} << 21) / space.width(), 256, 4096);
}

double NeighbourIndex::sweep_work(const Space& space, std::int64_t rows) {
  // Besides the rows' cells, there are those that have to be measured exactly.
  const auto width = static_cast<double>(space.width());
  return static_cast<double>(rows) * (width / 20 + 0.5) + 50 * (width + 100);
}

std::span<const Row> NeighbourIndex::rows() const {
  return tree_->rows.span();
}

const double* NeighbourIndex::points(std::size_t place) const {
  return tree_->points.data() + place * tree_->space.width();
}

void NeighbourIndex::search(std::span<const double> queries, std::span<Nearest> nearest) const {
  if (tree_->rows.empty()) return;
  const std::size_t width = tree_->space.width();
  const double per_query = sweep_work(tree_->space, tree_->rows.size());
  double work = 0;
  for (std::size_t done = 0; done < nearest.size(); ++done) {
    // Both ways find the same rows. Sweep once the tree has proved to be the slower one.
    const auto left = static_cast<double>(nearest.size() - done);
    const auto tried = static_cast<double>(done);
    if (work > (tried + patience) * per_query &&
        work / tried * left > (left + sweep_overhead) * per_query) {
      sweep(*tree_, queries.subspan(done * width), nearest.subspan(done));
      return;
    }
    work += static_cast<double>(descend(*tree_, &queries[done * width], nearest[done]));
  }
}

void NeighbourIndex::for_each_nearest(
    const Table& table, std::span<const Row> rows, Weight k,
    const std::function<void(std::size_t, std::span<const Neighbour>)>& use) const {
  std::vector<Nearest> all(std::min(batch_size(tree_->space), rows.size()));
  std::vector<double> queries;
  for (std::size_t first = 0; first < rows.size(); first += all.size()) {
    const auto batch = std::span(all).first(std::min(all.size(), rows.size() - first));
    for (Nearest& nearest : batch) nearest.reset(k);
    tree_->space.locate(table, rows.subspan(first, batch.size()), queries);
    search(queries, batch);
    for (std::size_t i = 0; i < batch.size(); ++i) use(first + i, batch[i].found());
  }
}

double NeighbourIndex::tree_work(std::span<const double> queries, Weight k) const {
  if (tree_->rows.empty()) return 0;
  std::size_t work = 0;
  Nearest nearest;
  for (std::size_t first = 0; first < queries.size(); first += tree_->space.width()) {
    nearest.reset(k);
    work += descend(*tree_, &queries[first], nearest);
  }
  return static_cast<double>(work);
}

std::vector<Sample> rows_by_class(const Table& table) {
  std::vector<Sample> classes(table.classes.size());
  for (Row row = 0; row < table.rows(); ++row) {
    classes[table.labels[row]].rows.push_back(row);
    classes[table.labels[row]].weights.push_back(table.weight(row));
  }
  return classes;
}

std::vector<Row> nearby_order(const Space& space, const Table& table, std::span<const Row> rows) {
  return partition_rows(space, table, rows, 512).order;
}

}  // namespace leanset
