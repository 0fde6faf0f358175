#pragma once

#include <string>

#include "results/part.hpp"

namespace leanset {

// Pieces of the page, which a notebook shows too.

/// The short answer and its caveats.
std::string answer_html(const Summary& summary);
std::string details_html(const Summary& summary, const Source& source);

}  // namespace leanset
