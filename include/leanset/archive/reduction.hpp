#pragma once

#include <optional>
#include <vector>

#include "leanset/archive/group.hpp"
#include "leanset/reduce/assessment.hpp"
#include "leanset/reduce/hdr.hpp"

namespace leanset {

struct ReducedRows {
  Bulk codes;  ///< [row, feature]: a bin's number or a value's place, from 0; -1 is missing
  Bulk labels;
  Bulk weights;
};

/// All ranks call it together, and later save their archives together.
ReducedRows reduced_rows(const Communicator& comm, const Reduction& reduction);

/// A reduction as an archive keeps it.
struct ReductionRecord {
  HdrOptions options;
  std::vector<KeptFeature> features;
  std::vector<ClassRows> classes;
  /// Neither `apply` nor a report needs them.
  std::optional<ReducedRows> rows;

  Weight rows_before() const;
  std::int64_t rows_after() const;
};

}  // namespace leanset
