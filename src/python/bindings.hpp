#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "leanset/learner.hpp"
#include "python/gil.hpp"

// The parts of the module leanset._core, and what they share.

namespace leanset::python {

namespace py = pybind11;

void bind_results(py::module_& module);
void bind_declaration(py::module_& module);
void bind_input(py::module_& module);
void bind_estimator(py::module_& module);
void bind_call(py::module_& module);

/// An option's keyword: "max_loss".
std::string keyword_of(std::string_view option);
/// The OptionSpelling of messages: "`max_loss`".
std::string spelling(std::string_view option);

/// Bytes that are not UTF-8, as a file's name may have, are replaced.
py::str to_str(std::string_view text);

/// A reference to the object that any thread may copy or drop, with or without the GIL.
std::shared_ptr<const py::object> hold(py::object object);

/// `estimator` is an Estimator of leanset/_estimators.py. The GIL is needed only for this call.
LearnerPtr make_estimator_learner(const py::object& estimator, bool on_threads);

/// The array takes over the values. It has one axis, unless `shape` says otherwise.
template <class T>
py::array_t<T> to_numpy(std::vector<T> values, std::vector<std::size_t> shape = {}) {
  if (shape.empty()) shape = {values.size()};
  auto* const owned = new std::vector<T>(std::move(values));
  const py::capsule owner(owned, [](void* held) { delete static_cast<std::vector<T>*>(held); });
  return py::array_t<T>(shape, owned->data(), owner);
}

}  // namespace leanset::python
