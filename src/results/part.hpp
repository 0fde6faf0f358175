#pragma once

#include <string>
#include <vector>

#include "leanset/report.hpp"
#include "leanset/results.hpp"
#include "report/plot/plots.hpp"

// Each folder here serves the parts of the Results that one workflow adds. Its header declares up
// to three functions for each part, and parts.cpp lists them:
//
//     void lay_out_PART(const ArchiveLayout& root, Results& results);
//     void summarise_PART(const Results& results, Summary& summary);
//     void draw_PART(const Results& results, Figures& figures);
//
// Each does nothing if its part is absent. Results may have parts in any combination, and a loaded
// number may be anything that `lay_out_PART` does not refuse. Summaries and figures use only what
// an archive keeps, so that `report` shows what the command did.

namespace leanset {

class ArchiveLayout;

/// The part that a `lay_out` is to store or load, or null if neither the results being stored nor
/// the archive being loaded have it. `group` is an ArchiveLayout.
template <class Part>
Part* part_in(const auto& group, Results& results) {
  const Part* held = results.find<Part>();
  if (!group.exists(held != nullptr)) return nullptr;
  return held ? const_cast<Part*>(held) : &results.add(Part());
}

/// For a part that fills one group.
template <class Part>
void lay_out_part(const auto& group, Results& results,
                  void (*lay_out)(const ArchiveLayout&, Part&)) {
  if (Part* part = part_in<Part>(group, results)) lay_out(group, *part);
}

struct Figure {
  /// Of its file, without the ending.
  std::string name;
  std::string title;
  /// How to read it.
  std::string caption;
  plot::Plot plot;
};
using Figures = std::vector<Figure>;

/// A run, and what tells it from the others shown with it. Alone it has no label.
struct Source {
  std::string label;
  const Results& results;

  /// "forest: measured"
  std::string named(const std::string& what) const {
    return label.empty() ? what : label + ": " + what;
  }
};
using Sources = std::vector<Source>;

/// How the panels of the learning curves are drawn.
struct Panels : FigureOptions {
  /// Each class's curve is also a figure of its own, besides being a panel among the others.
  bool also_apart = false;
};

}  // namespace leanset
