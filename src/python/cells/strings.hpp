#pragma once

#include <Python.h>

#include <cstdint>
#include <span>

#include "python/cells/readers.hpp"

namespace leanset::python {

/// Numbers the strings of an array of objects as they first appear, and gives None and NaN the code
/// -1. `known` is an empty dict, which gets each string and its code. Returns false at any other
/// kind of object, or if Python has raised an error. It needs the GIL.
bool code_strings(const ArrayView& objects, PyObject* known, std::span<std::int32_t> codes);

}  // namespace leanset::python
