#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "leanset/archive/group.hpp"

namespace leanset {

struct Figure {
  /// Of its file, without the ending.
  std::string name;
  std::string title;
  /// How to read it.
  std::string caption;
  std::string svg;
  /// False for a panel that the page shows among others.
  bool on_page = true;
};
using Figures = std::vector<Figure>;

/// An archive, and what tells it from the others shown with it. Alone it has no label.
struct Source {
  std::string label;
  const Group& archive;

  bool has(std::string_view group) const { return archive.find_group(group) != nullptr; }
  /// "forest: measured"
  std::string named(const std::string& what) const {
    return label.empty() ? what : label + ": " + what;
  }
};
using Sources = std::vector<Source>;

Sources label_sources(const std::vector<Group>& archives);
/// In the page's order, with names that differ.
Figures draw_figures(const Sources& sources);

// Each adds the figures for which the archives have results.
void add_curves(const Sources& sources, Figures& figures);
void add_outcomes(const Sources& sources, Figures& figures);
void add_frontier(const Source& source, Figures& figures);
void add_volumes(const Source& source, Figures& figures);
void add_class_rows(const Source& source, Figures& figures);
void add_ranking(const Source& source, Figures& figures);
void add_confusion(const Source& source, Figures& figures);
void add_overlap(const Source& source, Figures& figures);

}  // namespace leanset
