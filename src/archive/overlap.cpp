#include "leanset/archive/overlap.hpp"

#include <algorithm>

namespace leanset {

void lay_out(const ArchiveLayout& root, Overlap& overlap) {
  constexpr std::string_view name = "overlap";
  if (!root.has(name, !overlap.classes.empty())) return;
  const ArchiveLayout group = root.group(name);
  group.axis("classes", overlap.classes);
  group.axis("features", overlap.features);
  group.array("values", {"row", "features"}, overlap.values);
  group.array("labels", {"row"}, overlap.labels);
  const auto is_side = [](int label) { return label == 0 || label == 1; };
  group.require(overlap.classes.size() == 2 && std::ranges::all_of(overlap.labels, is_side),
                "labels");
}

}  // namespace leanset
