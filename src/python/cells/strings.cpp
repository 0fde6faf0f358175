// Equal strings in a frame are mostly one object, as pandas' readers share them. So a small cache
// of addresses settles most cells, and no string is compared.

#include "python/cells/strings.hpp"

#include <cmath>
#include <optional>
#include <vector>

#include "base/random.hpp"

namespace leanset::python {
namespace {

std::optional<std::int32_t> code_of(PyObject* cell, PyObject* known) {
  if (cell == Py_None || (PyFloat_Check(cell) && std::isnan(PyFloat_AS_DOUBLE(cell)))) return -1;
  if (!PyUnicode_CheckExact(cell)) return std::nullopt;
  PyObject* const next = PyLong_FromSsize_t(PyDict_GET_SIZE(known));
  if (next == nullptr) return std::nullopt;
  PyObject* const code = PyDict_SetDefault(known, cell, next);
  Py_DECREF(next);
  if (code == nullptr) return std::nullopt;
  return PyLong_AsLong(code);
}

}  // namespace

bool code_strings(const ArrayView& objects, PyObject* known, std::span<std::int32_t> codes) {
  struct Slot {
    const PyObject* object = Py_None;
    std::int32_t code = -1;
  };
  constexpr std::size_t slots = 1024;
  std::vector<Slot> cache(slots);
  for (std::size_t row = 0; row < codes.size(); ++row) {
    auto* const cell = static_cast<PyObject*>(cell_at<void*>(objects, row));
    Slot& slot = cache[scramble(reinterpret_cast<std::uintptr_t>(cell)) % slots];
    if (slot.object != cell) {
      const std::optional<std::int32_t> code = code_of(cell, known);
      if (!code) return false;
      slot = {cell, *code};
    }
    codes[row] = slot.code;
  }
  return true;
}

}  // namespace leanset::python
