// Builds the tree in two levels. A coarse partition cuts the rows into pieces that fit the cache,
// and a host's ranks each build the subtrees of some pieces. Their lists of nodes are then laid end
// to end in shared memory, and the last rank writes the nodes above the pieces.

#include <algorithm>

#include "base/assert.hpp"
#include "neighbours/node_writer.hpp"
#include "neighbours/partition.hpp"
#include "neighbours/tree.hpp"
#include "parallel/host_memory.hpp"

namespace leanset {
namespace {

/// The rows of a coarse piece. Its points stay in the cache while one rank builds its subtree.
constexpr std::size_t piece_rows = 4096;

/// Where this rank's `count` items fall when those of its host's ranks lie end to end.
struct HostPart {
  std::size_t first = 0;
  std::size_t total = 0;

  HostPart(const Communicator& comm, std::size_t count) {
    const std::vector<std::size_t> counts = comm.all_gather_one(count);
    for (const int rank : comm.host_ranks()) {
      if (rank < comm.rank()) first += counts[rank];
      total += counts[rank];
    }
  }
};

/// The values of the host's ranks, end to end.
template <class T>
Array<T> join_on_host(const Communicator& comm, std::vector<T> values) {
  if (comm.size() == 1) return values;
  const HostPart part(comm, values.size());
  return fill_on_host<T>(comm, part.total, [&](std::span<T> shared) {
    std::copy(values.begin(), values.end(), shared.begin() + part.first);
  });
}

/// The pieces that start within this rank's even part of the rows.
std::span<const Piece> own_pieces(const Communicator& comm, const Partition& coarse) {
  const Run own = part_on_host(comm, coarse.order.size());
  return {std::ranges::lower_bound(coarse.pieces, own.first, {}, &Piece::first),
          std::ranges::lower_bound(coarse.pieces, own.end(), {}, &Piece::first)};
}

/// One rank's share of the tree.
class SubtreeBuilder {
 public:
  SubtreeBuilder(const Space& space, const Table& table, const Sample& sample)
      : space_(space), table_(table), sample_(sample), writer_(space) {}

  /// `members` are positions in the sample. Their points go to `points`, from `first_place` on.
  void add_subtree(std::span<const Row> members, std::size_t first_place,
                   std::span<double> points) {
    const std::size_t width = space_.width();
    std::vector<Row> rows(members.size());
    for (std::size_t i = 0; i < rows.size(); ++i) rows[i] = sample_.rows[members[i]];
    space_.locate(table_, rows, located_);
    const Partition fine = partition_points(space_, located_, most_leaf_rows);

    const Branch root = writer_.join(fine.pieces, [&](std::size_t leaf) {
      const Piece& piece = fine.pieces[leaf];
      const auto out = points.subspan((first_place + piece.first) * width, piece.count * width);
      for (std::size_t i = 0; i < piece.count; ++i) {
        const Row member = fine.order[piece.first + i];
        std::copy_n(&located_[member * width], width, &out[i * width]);
        rows_.push_back(rows[member]);
        weights_.push_back(sample_.weights[members[member]]);
      }
      return writer_.leaf(out, first_place + piece.first);
    });
    roots_.push_back(root.node);
    boxes_.insert(boxes_.end(), root.box.begin(), root.box.end());
  }

  /// Joins all ranks' subtrees under the nodes that the coarse partition gives.
  void finish(const Communicator& comm, const Partition& coarse, Tree& tree) {
    const Offsets offsets{
        HostPart(comm, writer_.nodes.size()).first, HostPart(comm, writer_.fixed.size()).first,
        HostPart(comm, writer_.axes.size()).first, HostPart(comm, writer_.cells.size()).first};
    for (Node& root : roots_) offsets.add_to(root);
    const Array<Node> roots = join_on_host(comm, std::move(roots_));
    const Array<double> boxes = join_on_host(comm, std::move(boxes_));

    if (comm.rank() == comm.host_ranks().back()) {
      const std::size_t box_size = 2 * space_.width();
      writer_.add_root(writer_.join(coarse.pieces, [&](std::size_t piece) {
        const auto box = boxes.span().subspan(piece * box_size, box_size);
        Branch branch{roots[piece], {box.begin(), box.end()}};
        offsets.take_from(branch.node);
        return branch;
      }));
    }
    for (Node& node : writer_.nodes) offsets.add_to(node);

    tree.rows = join_on_host(comm, std::move(rows_));
    tree.weights = join_on_host(comm, std::move(weights_));
    tree.nodes = join_on_host(comm, std::move(writer_.nodes));
    tree.fixed = join_on_host(comm, std::move(writer_.fixed));
    tree.axes = join_on_host(comm, std::move(writer_.axes));
    tree.cells = join_on_host(comm, std::move(writer_.cells));
  }

 private:
  /// Where the writer's lists start in the tree's. The last rank takes its offsets from the other
  /// ranks' roots and adds them again later, which unsigned arithmetic undoes exactly.
  struct Offsets {
    std::size_t nodes, fixed, axes, cells;

    void add_to(Node& node) const {
      if (!node.is_leaf) node.first += nodes;
      node.first_fixed += fixed;
      node.first_axis += axes;
      node.first_cell += cells;
    }
    void take_from(Node& node) const { Offsets{-nodes, -fixed, -axes, -cells}.add_to(node); }
  };

  const Space& space_;
  const Table& table_;
  const Sample& sample_;
  NodeWriter writer_;
  std::vector<double> located_;
  std::vector<Row> rows_;
  std::vector<Weight> weights_;
  std::vector<Node> roots_;
  std::vector<double> boxes_;
};

}  // namespace

Tree build_tree(const Communicator& comm, const Space& space, const Table& table,
                const Sample& sample) {
  Tree tree{space};
  if (sample.rows.empty()) return tree;
  const Partition coarse = partition_rows(space, table, sample.rows, piece_rows);
  // A single piece cannot be divided among ranks, so each builds its own copy.
  const Communicator team = coarse.pieces.size() > 1 ? comm : Communicator();

  SubtreeBuilder builder(space, table, sample);
  const std::size_t numbers = sample.rows.size() * space.width();
  tree.points = fill_on_host<double>(team, numbers, [&](std::span<double> points) {
    for (const Piece& piece : own_pieces(team, coarse)) {
      builder.add_subtree(std::span(coarse.order).subspan(piece.first, piece.count), piece.first,
                          points);
    }
  });
  builder.finish(team, coarse, tree);
  LEANSET_ASSERT(tree.rows.size() == sample.rows.size());
  return tree;
}

}  // namespace leanset
