#include <algorithm>
#include <exception>

#include "leanset/error.hpp"
#include "leanset/results.hpp"
#include "parallel/cores.hpp"
#include "python/bindings.hpp"

namespace leanset::python {
namespace {

void raise_as(const char* kind, const Error& error) {
  PyErr_SetObject(py::module_::import("leanset.errors").attr(kind).ptr(),
                  to_str(error.message(spelling)).ptr());
}

void translate_error(std::exception_ptr thrown) {
  try {
    std::rethrow_exception(std::move(thrown));
  } catch (const UsageError& error) {
    raise_as("UsageError", error);
  } catch (const Stopped& error) {
    raise_as("Stopped", error);
  } catch (const Error& error) {
    raise_as("Error", error);
  }
}

}  // namespace

std::string keyword_of(std::string_view option) {
  if (option == "from") return "pool";  // Python reserves the word.
  std::string keyword(option);
  std::ranges::replace(keyword, '-', '_');
  return keyword;
}

std::string spelling(std::string_view option) {
  return keyword_spelling(keyword_of(option));
}

py::str to_str(std::string_view text) {
  return py::bytes(text.data(), text.size()).attr("decode")("utf-8", "replace");
}

std::shared_ptr<const py::object> hold(py::object object) {
  return {new py::object(std::move(object)),
          [](const py::object* held) { with_gil([held] { delete held; }); }};
}

}  // namespace leanset::python

PYBIND11_MODULE(_core, module) {  // NOLINT(readability-identifier-naming)
  using namespace leanset::python;
  py::register_local_exception_translator(translate_error);
  module.attr("version") = leanset::version();
  module.attr("reads_parquet") = LEANSET_READS_PARQUET != 0;
  module.def("allowed_cores", leanset::allowed_cores);
  bind_results(module);
  bind_declaration(module);
  bind_input(module);
  bind_estimator(module);
  bind_call(module);
}
