#include "report/figures/figures.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "leanset/report.hpp"

namespace leanset {

Sources label_sources(std::span<const Results> runs) {
  if (runs.size() == 1) return {{"", runs.front()}};
  using Labeller = std::string (*)(const Results&);
  const Labeller shortest_first[] = {
      [](const Results& run) {
        return run.find<Analysis>() ? run.find<Analysis>()->points.classifier : "";
      },
      [](const Results& run) { return run.path.substr(run.path.rfind('/') + 1); },
      [](const Results& run) { return run.path; }};
  Sources sources;
  for (const Labeller label_of : shortest_first) {
    sources.clear();
    std::set<std::string> labels;
    for (const Results& run : runs) {
      sources.push_back({label_of(run), run});
      labels.insert(sources.back().label);
    }
    if (labels.size() == runs.size() && !labels.contains("")) break;
  }
  return sources;
}

Figures draw_figures(const Sources& sources, Panels panels) {
  Figures figures;
  add_curves(sources, panels, figures);
  add_outcomes(sources, figures);
  for (const auto add :
       {add_frontier, add_volumes, add_class_rows, add_ranking, add_confusion, add_overlap}) {
    const std::size_t first = figures.size();
    for (const Source& source : sources) {
      Figures own;
      add(source.results, own);
      for (Figure& figure : own) {
        // Runs on the same data give some figures alike.
        const auto same =
            std::ranges::find(figures.begin() + first, figures.end(), figure.svg, &Figure::svg);
        if (same != figures.end()) {
          same->title = figure.title;
          continue;
        }
        if (!figure.title.ends_with(source.label)) figure.title += " (" + source.label + ")";
        figures.push_back(std::move(figure));
      }
    }
  }
  std::map<std::string, int> uses;
  for (Figure& figure : figures) {
    const auto is_odd = [](unsigned char letter) { return std::isalnum(letter) == 0; };
    std::ranges::replace_if(figure.name, is_odd, '-');
    if (const int use = ++uses[figure.name]; use > 1) figure.name += fmt::format("_{}", use);
  }
  return figures;
}

std::vector<ReportFile> svg_figures(std::span<const Results> runs) {
  std::vector<ReportFile> files;
  for (Figure& figure : draw_figures(label_sources(runs), Panels::also_apart)) {
    files.push_back({figure.name + ".svg", std::move(figure.svg)});
  }
  return files;
}

}  // namespace leanset
