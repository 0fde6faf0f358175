#pragma once

#include <span>
#include <string>
#include <vector>

#include "leanset/archive/group.hpp"

namespace leanset {

struct Results;

// Several runs are compared: their curves overlay, and their tables share files.

struct ReportFile {
  std::string name;
  std::string contents;
};

/// One page that needs no network and no script.
std::string html_page(std::span<const Results> runs);

/// Each plot as an SVG file.
std::vector<ReportFile> svg_figures(std::span<const Results> runs);

/// A CSV file for each set of arrays that share a group and axes, with a row for each cell.
std::vector<ReportFile> tidy_tables(const std::vector<Group>& archives);

}  // namespace leanset
