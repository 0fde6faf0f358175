#include "leanset/data.hpp"
#include "python/bindings.hpp"
#include "python/cells/readers.hpp"
#include "python/cells/strings.hpp"

namespace leanset::python {
namespace {

ArrayView view_of(const py::array& array) {
  return {.owner = hold(array),
          .data = static_cast<const std::byte*>(array.data()),
          .size = static_cast<std::size_t>(array.shape(0)),
          .stride = array.strides(0),
          .kind = array.dtype().kind(),
          .item_bytes = array.attr("itemsize").cast<std::size_t>()};
}

/// Bytes stay as they are. So do those that Python could not decode, and kept as surrogates.
std::string bytes_of(py::handle value) {
  if (py::isinstance<py::bytes>(value)) return value.cast<std::string>();
  const auto bytes = py::reinterpret_steal<py::bytes>(
      PyUnicode_AsEncodedString(py::str(value).ptr(), "utf-8", "surrogateescape"));
  if (!bytes) throw py::error_already_set();
  return bytes;
}

std::vector<std::string> texts_of(py::handle values) {
  std::vector<std::string> texts;
  texts.reserve(py::len(values));
  for (const py::handle value : values) texts.push_back(bytes_of(value));
  return texts;
}

void add_numbers(Input& input, const py::str& name, const py::array& numbers,
                 const std::optional<py::array>& is_missing) {
  input.columns.push_back(
      {bytes_of(name),
       number_cells(view_of(numbers), is_missing ? view_of(*is_missing) : ArrayView())});
}

void add_categories(Input& input, const py::str& name, const py::array& codes,
                    const py::list& values) {
  input.columns.push_back({bytes_of(name), category_cells(view_of(codes), texts_of(values))});
}

/// Returns false, and adds nothing, unless the objects are strings with at most None or NaN among
/// them.
bool add_strings(Input& input, const py::str& name, const py::array& objects) {
  const py::dict known;
  std::vector<std::int32_t> codes(objects.shape(0));
  const bool are_strings = code_strings(view_of(objects), known.ptr(), codes);
  if (PyErr_Occurred() != nullptr) throw py::error_already_set();
  if (!are_strings || known.empty()) return false;
  input.columns.push_back({bytes_of(name), CategoryCodes{std::move(codes), texts_of(known)}});
  return true;
}

void add_times(Input& input, const py::str& name, const py::array& ticks, const std::string& unit,
               bool is_utc) {
  input.columns.push_back({bytes_of(name), time_cells(view_of(ticks), unit, is_utc)});
}

}  // namespace

void bind_input(py::module_& module) {
  py::class_<Input>(module, "Input")
      .def(py::init<>())
      .def("add_file", [](Input& input, const py::bytes& path) { input.files.emplace_back(path); })
      .def("add_numbers", add_numbers)
      .def("add_categories", add_categories)
      .def("add_strings", add_strings)
      .def("add_times", add_times);
}

}  // namespace leanset::python
