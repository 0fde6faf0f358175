#include "archive/layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "base/assert.hpp"
#include "classify/metrics.hpp"
#include "leanset/error.hpp"

namespace leanset {
namespace {

template <class Item>
Item& find_or_add(std::vector<Item>& items, std::string_view name) {
  const auto found = std::ranges::find(items, name, &Item::name);
  if (found != items.end()) return *found;
  items.emplace_back().name = name;
  return items.back();
}

bool axes_agree(const Group& group, const Dataset& dataset) {
  if (dataset.axes.size() != dataset.shape().size()) return false;
  for (std::size_t axis = 0; axis < dataset.axes.size(); ++axis) {
    for (const Dataset& other : group.datasets) {
      for (std::size_t same = 0; same < other.axes.size(); ++same) {
        if (other.axes[same] != dataset.axes[axis]) continue;
        if (other.shape()[same] != dataset.shape()[axis]) return false;
        if (&other == &dataset && same != axis) return false;
      }
    }
  }
  return true;
}

}  // namespace

ArchiveLayout ArchiveLayout::group(std::string_view name) const {
  ArchiveLayout inner = *this;
  inner.path_.emplace_back(name);
  return inner;
}

bool ArchiveLayout::exists(bool stored) const {
  return storing() ? stored : find_here() != nullptr;
}

bool ArchiveLayout::has(std::string_view name, bool stored) const {
  if (storing()) return stored;
  const Group& group = here();
  return group.find_attribute(name) || group.find_dataset(name);
}

void ArchiveLayout::array(std::string_view name, const Axes& axes, Bulk& bulk) const {
  if (storing()) return put(name, axes, bulk);
  bulk = std::get<Bulk>(get(name, axes, Bulk()));
}

void ArchiveLayout::confusions(std::string_view name, const Axes& axes, std::size_t classes,
                               Grid<SparseConfusion>& matrices) const {
  if (storing()) {
    ConfusionArray stored{matrices.shape, matrices.values};
    stored.shape.insert(stored.shape.end(), 2, classes);
    return put(name, axes, std::move(stored));
  }
  const ConfusionArray& stored = get_confusions(name, axes, classes);
  matrices.shape.assign(stored.shape.begin(), stored.shape.end() - 2);
  matrices.values = stored.matrices;
}

void ArchiveLayout::confusions(std::string_view name, const Axes& axes, std::size_t classes,
                               Grid<Weight>& matrices) const {
  if (!storing()) {
    matrices = get_confusions(name, axes, classes).dense();
    return;
  }
  LEANSET_ASSERT(classes > 0 && matrices.values.size() % (classes * classes) == 0);
  ConfusionArray stored{matrices.shape};
  for (std::size_t first = 0; first < matrices.values.size(); first += classes * classes) {
    stored.matrices.push_back(
        to_sparse(std::span(matrices.values).subspan(first, classes * classes)));
  }
  put(name, axes, std::move(stored));
}

void ArchiveLayout::counts(std::string_view name, std::string_view along,
                           std::vector<Weight>& values) const {
  array(name, {std::string(along)}, values);
  require_counts(name, values, std::identity());
}

void ArchiveLayout::require(bool holds, std::string_view name) const {
  if (holds || storing()) return;
  throw Error(
      fmt::format("{} is damaged: {} is not as leanset writes it", root_->name, path_of(name)));
}

// Adding a group moves its siblings, so a layout holds a path, not a pointer.
const Group* ArchiveLayout::find_here() const {
  const Group* group = root_;
  for (const std::string& name : path_) {
    if (group != nullptr) group = group->find_group(name);
  }
  return group;
}

const Group& ArchiveLayout::here() const {
  static const Group absent;
  const Group* group = find_here();
  return group != nullptr ? *group : absent;
}

Group& ArchiveLayout::made_here() const {
  Group* group = target_;
  for (const std::string& name : path_) group = &find_or_add(group->groups, name);
  return *group;
}

std::string ArchiveLayout::path_of(std::string_view name) const {
  std::string path;
  for (const std::string& step : path_) path += "/" + step;
  return name.empty() ? path : fmt::format("{}/{}", path, name);
}

void ArchiveLayout::refuse_missing(std::string_view name) const {
  throw Error(fmt::format("{} has no {}", root_->name, path_of(name)));
}

void ArchiveLayout::put(std::string_view name, Attribute::Value value) const {
  find_or_add(made_here().attributes, name).value = std::move(value);
}

void ArchiveLayout::put(std::string_view name, const Axes& axes, Dataset::Values values) const {
  Group& group = made_here();
  Dataset& dataset = find_or_add(group.datasets, name);
  dataset.axes = axes;
  dataset.values = std::move(values);
  if (!axes_agree(group, dataset)) {
    throw std::logic_error(fmt::format("the shape of {} does not fit its axes", path_of(name)));
  }
}

const Attribute::Value& ArchiveLayout::get(std::string_view name,
                                           const Attribute::Value& like) const {
  const Attribute* attribute = here().find_attribute(name);
  if (attribute == nullptr) refuse_missing(name);
  require(attribute->value.index() == like.index(), name);
  return attribute->value;
}

const Dataset::Values& ArchiveLayout::get(std::string_view name, const Axes& axes,
                                          const Dataset::Values& like) const {
  const Dataset* dataset = here().find_dataset(name);
  if (dataset == nullptr) refuse_missing(name);
  require(dataset->values.index() == like.index() && dataset->axes == axes &&
              axes_agree(here(), *dataset),
          name);
  return dataset->values;
}

const ConfusionArray& ArchiveLayout::get_confusions(std::string_view name, const Axes& axes,
                                                    std::size_t classes) const {
  const auto& stored = std::get<ConfusionArray>(get(name, axes, ConfusionArray()));
  require(stored.classes() == classes, name);
  for (const SparseConfusion& matrix : stored.matrices) {
    require_counts(name, matrix, &ConfusionCell::rows);
  }
  return stored;
}

std::size_t ArchiveLayout::place_of(std::string_view text, Words words,
                                    std::string_view name) const {
  const auto found = std::ranges::find(words, text);
  require(found != words.end(), name);
  return found - words.begin();
}

}  // namespace leanset
