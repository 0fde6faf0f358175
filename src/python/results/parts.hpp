#pragma once

#include <optional>

#include "leanset/data.hpp"
#include "leanset/results.hpp"
#include "python/bindings.hpp"

// What the package's `Result` and `HDR` take from the results. A table is a dictionary of columns.

namespace leanset::python {

/// Adds the class `Tree`, which holds the groups of an archive.
void bind_tree(py::module_& module);

/// The data of each figure of some runs, by its name. If there are no `labels`, the runs are
/// labelled as on a page.
py::dict figures_of(const py::list& labels, const py::list& handles, bool draw_fits);

/// The short answer's table of a forecast, in numbers, with every class.
py::dict forecast_table(const Results& results);

/// The class, attack score and alert of each new row. Empty if the results do not hold them.
py::dict predictions_table(const Results& results);

/// The names of a reduction's features as it exports them.
py::array binned_names(const Results& reduction);

/// New rows in the form of a reduction's `codes`. A category that it has not seen is missing.
py::array binned_rows(const Results& reduction, const Input& input, std::optional<int> threads);

}  // namespace leanset::python
