#include "leanset/results.hpp"

#include "leanset/reduce.hpp"
#include "leanset/report.hpp"
#include "python/bindings.hpp"
#include "python/results/parts.hpp"
#include "python/results/values.hpp"
#include "results/page.hpp"

namespace leanset::python {

namespace {

py::str summary_text(const Results& results, bool details) {
  return to_str(to_text(summarise(results, spelling), details ? Details::shown : Details::hidden));
}

/// As on a terminal, results that have no short answer show their details.
py::str summary_html(const Results& results) {
  const Summary summary = summarise(results, spelling);
  const std::string details = summary.answers.empty() ? details_html(summary, {"", results}) : "";
  return to_str(answer_html(summary) + details);
}

Results without_reduced_rows(Results results) {
  ReductionRecord record = results.get<ReductionRecord>();
  record.rows.reset();
  results.add(std::move(record));
  return results;
}

}  // namespace

void bind_results(py::module_& module) {
  py::class_<Results, std::shared_ptr<Results>>(module, "Results")
      .def_static("load", &load)
      .def("save", [](const Results& results, const std::string& path,
                      bool overwrite) { save(results, path, {.overwrite = overwrite}); })
      .def_property(
          "path", [](const Results& results) { return py::bytes(results.path); },
          [](Results& results, const std::string& path) { results.path = path; })
      .def("text", summary_text)
      .def("html", summary_html)
      .def("page",
           [](const Results& results) { return to_str(html_page({&results, 1}, spelling)); })
      .def("latex", [](const Results& results) { return to_str(to_latex(summarise(results))); })
      .def("markdown",
           [](const Results& results) { return to_str(to_markdown(summarise(results))); })
      .def("forecast_table", forecast_table)
      .def("predictions_table", predictions_table)
      .def("without_reduced_rows", without_reduced_rows)
      .def("binned_names", binned_names)
      .def("binned_rows", binned_rows);
  bind_tree(module);
  module.def("figures", figures_of);
}

}  // namespace leanset::python
