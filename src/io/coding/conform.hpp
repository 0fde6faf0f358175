#pragma once

#include <span>

#include "io/coding/coder.hpp"
#include "io/read.hpp"

namespace leanset::io {

/// Gives `table` the raw table's features, and labels in the training data's classes. If `model`
/// has the training features, nominal dictionaries start with theirs.
void settle_conforming(const Communicator& comm, const Plan& plan, RawTable& raw,
                       std::span<const Column> model, const DataSummary& training, Table& table);

}  // namespace leanset::io
