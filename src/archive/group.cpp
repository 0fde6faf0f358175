#include "archive/group.hpp"

#include <algorithm>

namespace leanset {
namespace {

template <class Item>
const Item* find_named(const std::vector<Item>& items, std::string_view wanted) {
  const auto found = std::ranges::find(items, wanted, &Item::name);
  return found == items.end() ? nullptr : &*found;
}

}  // namespace

const std::vector<std::size_t>& Dataset::shape() const {
  return std::visit([](const auto& held) -> const auto& { return held.shape; }, values);
}

const Attribute* Group::find_attribute(std::string_view wanted) const {
  return find_named(attributes, wanted);
}

const Dataset* Group::find_dataset(std::string_view wanted) const {
  return find_named(datasets, wanted);
}

const Group* Group::find_group(std::string_view wanted) const {
  return find_named(groups, wanted);
}

}  // namespace leanset
