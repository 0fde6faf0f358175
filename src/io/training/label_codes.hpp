#pragma once

#include <vector>

#include "io/read.hpp"
#include "io/training/candidates.hpp"

namespace leanset::io {

/// Gives a reason to each candidate that is surely the label in another encoding, and notes those
/// that may be. `label` is the nominal column that the data's classes were made from. All ranks
/// call it together.
void mark_label_codes(const Communicator& comm, const Plan& plan, const Column& label,
                      const Data& data, std::vector<Candidate>& candidates, Monitor& monitor);

}  // namespace leanset::io
