#pragma once

#include <optional>

#include "classify/forest/model.hpp"

namespace leanset::forest {

/// The same forest, with one level wherever no split tells neighbouring levels apart, and no axis
/// for a feature that no split uses. Nothing if the forest is too large for IndexedDescent to pay.
std::optional<Parameters> with_used_cuts_only(const Parameters& forest);

}  // namespace leanset::forest
