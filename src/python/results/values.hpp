#pragma once

#include <string>
#include <vector>

#include "archive/group.hpp"
#include "python/bindings.hpp"

namespace leanset::python {

/// A copy. Texts become an array of objects.
py::array to_array(const std::vector<std::string>& texts);
template <class T>
py::array to_array(const std::vector<T>& numbers) {
  // Given only a count, pybind11 before 2.12 would misread the size of an item under NumPy 2.
  return py::array_t<T>(std::vector{std::ssize(numbers)}, numbers.data());
}
template <class T>
py::array to_array(const Grid<T>& grid) {
  return to_array(grid.values).reshape(grid.shape);
}
py::array to_array(const ConfusionArray& confusions);
py::array to_array(const Bulk& bulk);
py::array to_array(const Dataset& dataset);

}  // namespace leanset::python
