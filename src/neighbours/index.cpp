#include "leanset/neighbours/index.hpp"

#include <algorithm>

#include "neighbours/bundles.hpp"
#include "neighbours/partition.hpp"
#include "neighbours/tree.hpp"

namespace leanset {

NeighbourIndex::NeighbourIndex(const Communicator& comm, const Space& space, const Table& table,
                               const Sample& sample) {
  Tree tree{space};
  if (space.many_valued_axes().empty() || sample.rows.empty()) {
    tree = build_tree(comm, space, table, sample);
  } else {
    bundles_ = std::make_shared<Bundles>(comm, table, sample, tree);
  }
  tree_ = std::make_shared<Tree>(std::move(tree));
}

std::size_t NeighbourIndex::bytes_per_row(const Space& space) {
  return space.width() * (sizeof(double) + sizeof(float)) + sizeof(Row) + sizeof(Weight);
}

std::size_t NeighbourIndex::batch_size(const Space& space) {
  return std::clamp<std::size_t>((std::size_t{1} << 21) / space.width(), 256, 4096);
}

std::span<const Row> NeighbourIndex::rows() const {
  return bundles_ ? bundles_->rows() : tree_->rows.span();
}

const double* NeighbourIndex::point_of(const Neighbour& neighbour,
                                       std::vector<double>& room) const {
  const std::size_t width = tree_->space.width();
  const double* const point = &tree_->points[neighbour.place * width];
  if (!bundles_) return point;
  room.assign(point, point + width);
  bundles_->restore_codes(neighbour.row, room);
  return room.data();
}

void NeighbourIndex::search(std::span<const double> queries, std::span<Nearest> nearest,
                            std::size_t listed) const {
  if (bundles_) return bundles_->search(*tree_, queries, nearest, listed);
  search_cheapest_way(*tree_, queries, nearest);
}

void NeighbourIndex::for_each_nearest(const Table& table, std::span<const Row> rows, Weight k,
                                      const Use& use, std::span<const double> reaches) const {
  std::vector<Nearest> all(std::min(batch_size(tree_->space), rows.size()));
  std::vector<double> queries;
  for (std::size_t first = 0; first < rows.size(); first += all.size()) {
    const auto batch = std::span(all).first(std::min(all.size(), rows.size() - first));
    for (std::size_t i = 0; i < batch.size(); ++i) {
      batch[i].reset(k, reaches.empty() ? Nearest::anywhere : reaches[first + i]);
    }
    tree_->space.locate(table, rows.subspan(first, batch.size()), queries);
    search(queries, batch, k);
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
