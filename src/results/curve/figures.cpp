#include <fmt/format.h>

#include "curve/curve.hpp"
#include "report/plot/plots.hpp"
#include "report/text.hpp"
#include "results/curve/curve.hpp"
#include "results/evaluation/evaluation.hpp"

namespace leanset {

void draw_final_confusion(const Results& results, Figures& figures) {
  if (!results.find<Curve>()) return;
  const Curve& curve = results.get<Curve>();
  figures.push_back(confusion_figure(curve.classifier, curve.classes, final_confusion(curve),
                                     fmt::format(", over all repeats at the largest size ({})",
                                                 format_count(curve.sizes.back()))));
}

void draw_overlap(const Results& results, Figures& figures) {
  if (!results.find<Overlap>()) return;
  const Overlap& overlap = results.get<Overlap>();
  const std::string title = "The pair confused most: " + format_list(overlap.classes);
  figures.push_back(
      {"overlap", title,
       "A sample of each class, on the numeric features that tell the two apart best. Where the "
       "classes cover each other, more rows will not part them on these features. Marks are moved "
       "a little so that equal rows show, and a heavy tail has a logarithmic axis.",
       plot::draw_scatter_matrix(
           title, {overlap.features, overlap.classes, overlap.values, overlap.labels})});
}

}  // namespace leanset
