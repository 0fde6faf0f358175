#pragma once

#include <vector>

#include "leaks/rules.hpp"
#include "leanset/inspect.hpp"

namespace leanset::leaks {

/// What a rule must reach on a sample, which may be unlucky, to be tried on all rows.
inline constexpr double least_f1_on_sample = 0.95;

/// Tries on all rows the features that did best on a sample. All ranks call it with the same
/// `sample_rules`, in any order.
std::vector<GiveAway> confirm_give_aways(const Communicator& comm, const Table& shard,
                                         std::vector<Rule> sample_rules);

}  // namespace leanset::leaks
