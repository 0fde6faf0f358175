#pragma once

#include "io/read.hpp"

namespace leanset {

/// A column with no value is read as numeric, but new rows may have words in it, as is likely when
/// the labelled rows are few. This makes it categorical, which takes either. All ranks call it
/// together.
void make_empty_columns_nominal(const Communicator& comm, Data& data);

}  // namespace leanset
