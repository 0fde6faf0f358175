#pragma once

#include <vector>

#include "leanset/archive/layout.hpp"
#include "leanset/reduce/assessment.hpp"
#include "leanset/reduce/hdr.hpp"

namespace leanset {

/// /reduction, but for its rows: what `apply` and the reports need.
struct ReductionRecord {
  HdrOptions options;
  std::vector<KeptFeature> features;
  std::vector<ClassRows> classes;

  Weight rows_before() const;
  std::int64_t rows_after() const;
};
void lay_out(const ArchiveLayout& root, ReductionRecord& record);

/// Adds the rows to /reduction. All ranks call it together, and later save their trees together.
void store_reduced_rows(const Communicator& comm, Group& root, const Reduction& reduction);

/// /evaluation, /baseline and /random_sample.
void lay_out(const ArchiveLayout& root, Assessment& assessment);

}  // namespace leanset
