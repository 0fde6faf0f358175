#include "leanset/archive/protocol.hpp"

namespace leanset {

void lay_out(const ArchiveLayout& root, Protocol& protocol) {
  const ArchiveLayout group = root.group("protocol");
  group.attribute("holdout", protocol.holdout);
  group.attribute("order_by", protocol.order_by);
  group.attribute("group_by", protocol.group_by);
  group.attribute("sampling", protocol.sampling);
  group.attribute("rebalance", protocol.rebalance);
  group.attribute("discretize", protocol.discretize);
}

}  // namespace leanset
