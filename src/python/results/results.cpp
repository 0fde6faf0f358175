#include "leanset/results.hpp"
#include "leanset/report.hpp"
#include "python/bindings.hpp"

namespace leanset::python {

void bind_results(py::module_& module) {
  py::class_<Results, std::shared_ptr<Results>>(module, "Results")
      .def("save", [](const Results& results, const std::string& path,
                      bool overwrite) { save(results, path, {.overwrite = overwrite}); })
      .def("text", [](const Results& results) {
        return to_str(to_text(summarise(results, spelling), Details::hidden));
      });
  module.def("load", load);
}

}  // namespace leanset::python
