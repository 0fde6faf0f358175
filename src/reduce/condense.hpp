#pragma once

#include <vector>

#include "reduce/prune.hpp"
#include "reduce/thin.hpp"

namespace leanset {

/// Condenses one table of distinct rows at any number of tolerances. All ranks hold the table
/// whole, and get the same results.
class Condenser {
 public:
  /// Does the work that no tolerance changes.
  Condenser(Communicator comm, Table distinct, const Thinning& options);

  const Sample& condense(double tolerance);

 private:
  Communicator comm_;
  Table table_;
  Thinning options_;
  std::vector<Extent> whole_;
  Grown grown_;
  /// Tolerances that are close often leave the same rows.
  std::vector<Row> last_pruned_;
  Sample last_result_;
};

}  // namespace leanset
