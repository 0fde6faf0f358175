#pragma once

#include <span>

#include "io/coding/binding.hpp"
#include "io/inputs.hpp"

namespace leanset::io {

struct TrainingPlan {
  Plan plan;
  /// Whether a file without the label's column is refused. Beside a batch, it may be the pool.
  bool needs_label = true;
};

/// Makes the plan from the completed header of the first table, unless a later one is a better
/// basis. A batch is a poor one, as it has an analyst's columns and no declared kinds, and so is a
/// pool without labels. So the order of such files does not change the features.
///
/// If `may_guess_label`, the last column may be taken for the label. `compared` are the rows that
/// will be read by this input's schema. All ranks call it together.
TrainingPlan plan_input(const Communicator& comm, const OpenInput& input, const Header& first,
                        const ReadOptions& options, bool may_guess_label,
                        std::span<const Input> compared);

}  // namespace leanset::io
