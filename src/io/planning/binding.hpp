#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "io/planning/plan.hpp"
#include "io/text/header.hpp"

// Fits each file's header to the plan.

namespace leanset::io {

/// Where the plan's columns are in one file.
struct Binding {
  std::vector<std::size_t> features;
  std::optional<std::size_t> label;
  std::optional<std::size_t> coarse_label;
  std::optional<std::size_t> aside;
  std::optional<std::size_t> weight;
};

/// Adds what the layout and the options know. A file with no header and no layout takes the names
/// of earlier `columns`, if it has as many, or all but the `label`.
void complete_header(Header& header, const ReadOptions& options,
                     const std::vector<std::string>& columns, const std::string& label);

/// Throws if the file lacks a column of the plan.
Binding bind(const Plan& plan, const Header& header);

}  // namespace leanset::io
