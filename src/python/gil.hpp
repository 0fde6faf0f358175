#pragma once

#include <cxxabi.h>
#include <pybind11/pybind11.h>
#include <unistd.h>

#include <utility>

// Taking and releasing Python's global lock, on threads that may outlive the interpreter.
//
// While Python shuts down, it ends any other thread that asks for the GIL by unwinding its stack
// ("Cautions regarding runtime finalization", in the manual of its C API). That aborts the process
// at the first destructor or catch-all. So such a thread sleeps here until the process ends.

namespace leanset::python {

auto sleep_if_ended(auto call) {
  try {
    return call();
  } catch (const abi::__forced_unwind&) {
    while (true) pause();
  }
}

/// Returns `call()`, which runs with the GIL.
auto with_gil(auto call) {
  return sleep_if_ended([&] {
    const pybind11::gil_scoped_acquire gil;
    return sleep_if_ended(call);
  });
}

/// Returns `object.name(arguments...)`, for a method that may run long. The thread must sleep
/// before its stack unwinds past any Python object, since freeing one without the GIL is a crash.
template <class... Arguments>
pybind11::object call_method(pybind11::handle object, const char* name, Arguments&&... arguments) {
  const pybind11::object method = object.attr(name);
  const pybind11::tuple given = pybind11::make_tuple(std::forward<Arguments>(arguments)...);
  PyObject* result = sleep_if_ended([&] { return PyObject_CallObject(method.ptr(), given.ptr()); });
  if (result == nullptr) throw pybind11::error_already_set();
  return pybind11::reinterpret_steal<pybind11::object>(result);
}

/// Returns `call()`, and lets other threads have the GIL meanwhile.
auto without_gil(auto call) {
  struct Released {
    PyThreadState* state = PyEval_SaveThread();
    ~Released() {
      sleep_if_ended([this] { PyEval_RestoreThread(state); });
    }
  };
  const Released released;
  return call();
}

}  // namespace leanset::python
