#pragma once

#include <cxxabi.h>
#include <pybind11/pybind11.h>
#include <unistd.h>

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
