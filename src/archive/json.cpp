#include <nlohmann/json.hpp>

#include "archive/file.hpp"
#include "archive/format.hpp"

namespace leanset {
namespace {

using Json = nlohmann::ordered_json;

template <class T>
Json nested_lists(const Grid<T>& grid, std::size_t axis, std::size_t& next) {
  if (axis == grid.shape.size()) return Json(grid.values[next++]);
  Json::array_t list;
  list.reserve(grid.shape[axis]);
  for (std::size_t at = 0; at < grid.shape[axis]; ++at) {
    list.push_back(nested_lists(grid, axis + 1, next));
  }
  return Json(std::move(list));
}

void add_members(const Group& group, Json& object) {
  // An ordered object copies all that it holds when it grows.
  auto& members = object.get_ref<Json::object_t&>();
  members.reserve(members.size() + group.attributes.size() + group.datasets.size() +
                  group.groups.size());
  for (const Attribute& attribute : group.attributes) {
    std::visit([&](const auto& value) { object[attribute.name] = value; }, attribute.value);
  }
  for (const Dataset& dataset : group.datasets) {
    std::visit(
        [&]<class Values>(const Values& values) {
          if constexpr (!std::is_same_v<Values, Bulk>) {
            std::size_t next = 0;
            object[dataset.name] = nested_lists(values, 0, next);
          }
        },
        dataset.values);
  }
  for (const Group& inner : group.groups) add_members(inner, object[inner.name] = Json::object());
}

}  // namespace

std::string to_json(const Group& root) {
  Json object;
  object[format_version_name] = format_version;
  add_members(root, object);
  // In ASCII, so that no control character of any range reaches a terminal.
  return object.dump(-1, ' ', true, Json::error_handler_t::replace) + '\n';
}

}  // namespace leanset
