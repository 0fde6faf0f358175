#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "leanset/io/read.hpp"
#include "leanset/reduce/relabel.hpp"

namespace leanset {

struct ApplyOptions {
  std::vector<std::string> inputs;
  ReadOptions reading;
  std::string output;
  bool overwrite = false;
  /// Keep the features' raw values, as a reduction to originals did.
  bool originals = false;
};

struct Applied {
  std::int64_t rows = 0;
  /// For each feature, its cells with a nominal value that no training row had.
  std::vector<std::int64_t> unseen_cells;
};

/// Writes one row in the reduced form for each row read, in order and a piece at a time.
Applied apply_to_files(const std::vector<KeptFeature>& features, const DataSummary& training,
                       const ApplyOptions& options);

}  // namespace leanset
