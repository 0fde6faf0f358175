// A reduction's bins, applied to rows in memory.

#include <algorithm>

#include "leanset/reduce.hpp"
#include "leanset/rows.hpp"
#include "python/results/parts.hpp"
#include "python/results/values.hpp"
#include "reduce/relabel.hpp"

namespace leanset::python {

py::array binned_names(const Results& reduction) {
  const std::vector<KeptFeature>& features = reduction.get<ReductionRecord>().features;
  Table no_rows;
  for (const KeptFeature& kept : features)
    no_rows.features.push_back(numeric_column(kept.name, {}));
  return to_array(feature_names(relabel(no_rows, features)));
}

py::array binned_rows(const Results& reduction, const Input& input, std::optional<int> threads) {
  const std::vector<KeptFeature>& features = reduction.get<ReductionRecord>().features;
  const Table binned = without_gil([&] {
    return relabel(read_new_rows(schema_of(reduction), input, {}, {.threads = threads}).table,
                   features);
  });
  py::array_t<double, py::array::f_style> matrix({binned.rows(), features.size()});
  double* next = matrix.mutable_data();
  for (std::size_t at = 0; at < features.size(); ++at) {
    // Code 0 is a missing cell, and the bins or the known categories follow it in order.
    const Column& column = binned.features[at];
    const std::size_t last = features[at].bins ? column.numbers.size() : features[at].values.size();
    column.codes.visit([&](auto codes) {
      next = std::transform(codes.begin(), codes.end(), next,
                            [last](Code code) { return code <= last ? code - 1.0 : -1.0; });
    });
  }
  return matrix;
}

}  // namespace leanset::python
