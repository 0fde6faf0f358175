#pragma once

#include "archive/group.hpp"
#include "leanset/results.hpp"

namespace leanset {

Group to_tree(const Results& results);
/// Throws an Error if a part lacks a member or has it in another shape, or if the parts disagree.
Results from_tree(const Group& root);

}  // namespace leanset
