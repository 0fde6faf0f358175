#pragma once

#include "io/coding/coder.hpp"
#include "io/planning/plan.hpp"
#include "io/read.hpp"

namespace leanset::io {

/// Gives `data` its features and classes, as the values on all ranks decide. It leaves out the
/// columns whose values show that they are no features, and refuses a label that is plainly wrong.
void settle_training(const Communicator& comm, const Plan& plan, const ReadOptions& options,
                     RawTable& raw, Data& data, Monitor& monitor);

}  // namespace leanset::io
