#include "python/results/values.hpp"

#include <algorithm>

namespace leanset::python {

py::array to_array(const std::vector<std::string>& texts) {
  py::list items;
  for (const std::string& text : texts) items.append(to_str(text));
  return py::module_::import("numpy").attr("array")(items, "object");
}

py::array to_array(const ConfusionArray& confusions) {
  // The pages of zeros that are never written take no memory.
  py::array_t<Weight> dense =
      py::module_::import("numpy").attr("zeros")(values_in(confusions.shape), "int64");
  Weight* const cells = dense.mutable_data();
  confusions.for_each_cell([&](std::size_t place, Weight rows) { cells[place] = rows; });
  return dense.reshape(confusions.shape);
}

py::array to_array(const Bulk& bulk) {
  py::array_t<std::int64_t> whole(bulk.shape);
  std::int64_t* next = whole.mutable_data();
  bulk.read(
      [&](std::span<const std::int64_t> piece) { next = std::ranges::copy(piece, next).out; });
  return whole;
}

py::array to_array(const Dataset& dataset) {
  return std::visit([](const auto& values) { return to_array(values); }, dataset.values);
}

}  // namespace leanset::python
