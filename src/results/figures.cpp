#include "results/figures.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "leanset/forecast.hpp"

namespace leanset {
namespace {

void draw_each_run(const Sources& sources, const std::vector<Drawing>& drawings, Figures& figures) {
  const std::ptrdiff_t first = std::ssize(figures);
  for (const Source& source : sources) {
    Figures own;
    for (const Drawing& drawing : drawings) {
      if (drawing.of_one_run) drawing.of_one_run(source.results, own);
    }
    for (Figure& figure : own) {
      // Runs on the same data give some figures alike.
      const auto same =
          std::find_if(figures.begin() + first, figures.end(),
                       [&](const Figure& other) { return other.plot.svg == figure.plot.svg; });
      if (same != figures.end()) {
        same->title = figure.title;
        continue;
      }
      if (!figure.title.ends_with(source.label)) figure.title += " (" + source.label + ")";
      figures.push_back(std::move(figure));
    }
  }
}

}  // namespace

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
  std::map<int, std::vector<Drawing>> by_place;
  for (const Drawing& drawing : all_drawings()) by_place[drawing.place].push_back(drawing);
  Figures figures;
  for (const auto& [place, drawings] : by_place) {
    for (const Drawing& drawing : drawings) {
      if (drawing.of_all_runs) drawing.of_all_runs(sources, panels, figures);
    }
    draw_each_run(sources, drawings, figures);
  }
  std::map<std::string, int> uses;
  for (Figure& figure : figures) {
    const auto is_odd = [](unsigned char letter) { return std::isalnum(letter) == 0; };
    std::ranges::replace_if(figure.name, is_odd, '-');
    if (const int use = ++uses[figure.name]; use > 1) figure.name += fmt::format("_{}", use);
  }
  return figures;
}

std::vector<ReportFile> svg_figures(std::span<const Results> runs, const FigureOptions& options) {
  std::vector<ReportFile> files;
  for (Figure& figure : draw_figures(label_sources(runs), {options, true})) {
    files.push_back({figure.name + ".svg",
                     [svg = std::move(figure.plot.svg)](const TextSink& sink) { sink(svg); }});
  }
  return files;
}

}  // namespace leanset
