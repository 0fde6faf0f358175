#include "results/tree.hpp"

#include <algorithm>

#include "archive/tidy.hpp"
#include "python/results/parts.hpp"
#include "python/results/values.hpp"

namespace leanset::python {

namespace {

py::dict attributes_by_group(const Group& root) {
  py::dict groups;
  for_each_group(root, [&](const std::string& path, const Group& group) {
    py::dict attributes;
    for (const auto& [name, value] : group.attributes) {
      const auto convert = []<class T>(const T& held) -> py::object {
        if constexpr (std::is_same_v<T, std::string>) return to_str(held);
        return py::cast(held);
      };
      attributes[to_str(name)] = std::visit(convert, value);
    }
    groups[to_str(path)] = attributes;
  });
  return groups;
}

/// By name, each with the names of its axes.
py::dict arrays_of_group(const Group& root, const std::string& wanted) {
  py::dict arrays;
  for_each_group(root, [&](const std::string& path, const Group& group) {
    if (path != wanted) return;
    for (const Dataset& dataset : group.datasets) {
      arrays[to_str(dataset.name)] =
          py::make_tuple(py::tuple(to_array(dataset.axes)), to_array(dataset));
    }
  });
  return arrays;
}

py::list table_names(const Group& root) {
  py::list names;
  for (const TidyTable& table : tidy_tables_in(root)) names.append(to_str(table.name));
  return names;
}

py::object cells_at(const Dataset& dataset, const std::vector<std::size_t>& places) {
  const auto* confusions = std::get_if<ConfusionArray>(&dataset.values);
  if (!confusions) return to_array(dataset).attr("ravel")();
  std::vector<Weight> cells(places.size());
  std::ranges::transform(places, cells.begin(), [&](std::size_t at) { return confusions->at(at); });
  return to_array(cells);
}

py::dict table_named(const Group& root, const std::string& name) {
  const std::vector<TidyTable> tables = tidy_tables_in(root);
  const auto table = std::ranges::find(tables, name, &TidyTable::name);
  if (table == tables.end()) throw py::key_error(name);
  std::vector<std::size_t> places;
  table->for_each_row([&](std::size_t place) { places.push_back(place); });

  py::dict columns;
  const std::span shape = table->shape();
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const std::size_t stride = values_in(shape.subspan(axis + 1));
    std::vector<std::int64_t> along(places.size());
    std::ranges::transform(places, along.begin(),
                           [&](std::size_t place) { return place / stride % shape[axis]; });
    py::object column = to_array(along);
    if (const Dataset* labels = table->labels(axis))
      column = to_array(*labels).attr("take")(column);
    columns[to_str(table->axes()[axis])] = column;
  }
  for (const Dataset* array : table->arrays)
    columns[to_str(array->name)] = cells_at(*array, places);
  return columns;
}

}  // namespace

void bind_tree(py::module_& module) {
  py::class_<Group>(module, "Tree")
      .def(py::init(&to_tree))
      .def("attributes", attributes_by_group)
      .def("arrays", arrays_of_group)
      .def("table_names", table_names)
      .def("table", table_named);
}

}  // namespace leanset::python
