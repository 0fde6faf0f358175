#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "report/plot/plots.hpp"
#include "results/evaluation/evaluation.hpp"

namespace leanset {
namespace {

/// More would leave a cell no room for its number.
constexpr std::size_t most_confusion_classes = 24;

}  // namespace

Figure confusion_figure(const std::string& classifier, const std::vector<std::string>& classes,
                        const ByClassPair& shares, const std::string& which_rows) {
  std::vector<double> errors(classes.size());
  for (const auto& [pair, share] : shares) {
    if (pair[0] == pair[1]) continue;
    for (const std::size_t label : pair) errors[label] += share;
  }
  std::vector<std::size_t> shown(classes.size());
  std::iota(shown.begin(), shown.end(), 0);
  std::ranges::stable_sort(shown, {}, [&](std::size_t at) { return -errors[at]; });
  shown.resize(std::min(shown.size(), most_confusion_classes));
  std::ranges::sort(shown);

  std::vector<std::string> names;
  Grid<double> cells({shown.size(), shown.size()});
  for (std::size_t row = 0; row < shown.size(); ++row) {
    names.push_back(classes[shown[row]]);
    for (std::size_t at = 0; at < shown.size(); ++at) {
      const auto found = shares.find({shown[row], shown[at]});
      if (found != shares.end()) cells(row, at) = found->second;
    }
  }
  std::string caption = fmt::format("Percent of each class's test rows{}.", which_rows);
  if (shown.size() < classes.size()) {
    caption += fmt::format(" Of {} classes, these are confused most.", classes.size());
  }
  const std::string title = "Confusion matrix of " + classifier;
  return {"confusion-" + classifier, title, caption, plot::draw_confusion(title, names, cells)};
}

Figure confusion_figure(const Evaluation& evaluation, const std::string& which_rows) {
  const SparseConfusion confusion = to_sparse(evaluation.confusion.values);
  return confusion_figure(evaluation.classifier, evaluation.classes,
                          confusion_shares({&confusion, 1}, evaluation.classes.size()), which_rows);
}

void draw_evaluations(const Results& results, Figures& figures) {
  if (!results.find<Evaluations>()) return;
  for (const Evaluation& evaluation : results.get<Evaluations>()) {
    figures.push_back(confusion_figure(evaluation, ""));
  }
}

}  // namespace leanset
