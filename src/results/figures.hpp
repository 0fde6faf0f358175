#pragma once

#include <span>
#include <vector>

#include "results/part.hpp"

namespace leanset {

/// One way to draw a part. It has one of the two functions.
struct Drawing {
  /// Its place on the page. Drawings with the same place take turns, run by run.
  int place;
  void (*of_one_run)(const Results& results, Figures& figures) = nullptr;
  /// For figures that several runs share.
  void (*of_all_runs)(const Sources& sources, Panels panels, Figures& figures) = nullptr;
};

/// Those of all parts.
std::vector<Drawing> all_drawings();

Sources label_sources(std::span<const Results> runs);

/// In the page's order, with names that differ.
Figures draw_figures(const Sources& sources, Panels panels);

}  // namespace leanset
