#pragma once

#include <cstddef>
#include <optional>
#include <set>

#include "io/layouts.hpp"
#include "io/read.hpp"
#include "io/text/header.hpp"

// Which columns hold the labels and the weights, by their names and places.

namespace leanset::io {

using Place = std::optional<std::size_t>;

struct Labels {
  Place fine;
  Place coarse;
  /// Nothing but being last speaks for the fine one.
  bool is_a_guess = false;
};

/// By the layout or by a usual name. `columns` has an empty name for each that is ruled out.
Labels find_labels(const Header& header, const Names& columns);

/// The one that --label names, or else what `find_labels` finds, or else the last that may be one.
Labels choose_labels(const Header& header, const ReadOptions& options,
                     const std::set<std::size_t>& ruled_out);

Place find_weights(const Names& columns);

}  // namespace leanset::io
