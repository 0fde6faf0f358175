#include "report/figures/figures.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "leanset/archive/curve.hpp"
#include "leanset/report/report.hpp"

namespace leanset {

Sources label_sources(const std::vector<Group>& archives) {
  if (archives.size() == 1) return {{"", archives.front()}};
  using Labeller = std::string (*)(const Group&);
  const Labeller shortest_first[] = {
      [](const Group& root) {
        return root.find_group("points") ? load<Points>(root).classifier : "";
      },
      [](const Group& root) { return root.name.substr(root.name.rfind('/') + 1); },
      [](const Group& root) { return root.name; }};
  Sources sources;
  for (const Labeller label_of : shortest_first) {
    sources.clear();
    std::set<std::string> labels;
    for (const Group& archive : archives) {
      sources.push_back({label_of(archive), archive});
      labels.insert(sources.back().label);
    }
    if (labels.size() == archives.size() && !labels.contains("")) break;
  }
  return sources;
}

Figures draw_figures(const Sources& sources) {
  Figures figures;
  add_curves(sources, figures);
  add_outcomes(sources, figures);
  for (const auto add :
       {add_frontier, add_volumes, add_class_rows, add_ranking, add_confusion, add_overlap}) {
    const std::size_t first = figures.size();
    for (const Source& source : sources) {
      Figures own;
      add(source, own);
      for (Figure& figure : own) {
        // Archives of the same data give some figures alike.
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

std::vector<ReportFile> svg_figures(const std::vector<Group>& archives) {
  std::vector<ReportFile> files;
  for (Figure& figure : draw_figures(label_sources(archives))) {
    files.push_back({figure.name + ".svg", std::move(figure.svg)});
  }
  return files;
}

}  // namespace leanset
