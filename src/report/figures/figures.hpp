#pragma once

#include <span>
#include <string>
#include <vector>

#include "report/parts.hpp"

namespace leanset {

struct Figure {
  /// Of its file, without the ending.
  std::string name;
  std::string title;
  /// How to read it.
  std::string caption;
  std::string svg;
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

Sources label_sources(std::span<const Results> runs);

/// Whether each class's curve is also a figure of its own, besides being a panel among the others.
enum class Panels { together, also_apart };
/// In the page's order, with names that differ.
Figures draw_figures(const Sources& sources, Panels panels);

// Each adds the figures for which there are results.
void add_curves(const Sources& sources, Panels panels, Figures& figures);
void add_outcomes(const Sources& sources, Figures& figures);
void add_frontier(const Results& results, Figures& figures);
void add_volumes(const Results& results, Figures& figures);
void add_class_rows(const Results& results, Figures& figures);
void add_ranking(const Results& results, Figures& figures);
void add_confusion(const Results& results, Figures& figures);
void add_overlap(const Results& results, Figures& figures);

}  // namespace leanset
