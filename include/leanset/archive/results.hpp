#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "leanset/archive/group.hpp"
#include "leanset/archive/protocol.hpp"
#include "leanset/archive/reduction.hpp"
#include "leanset/classify/evaluation.hpp"
#include "leanset/curve/curve.hpp"
#include "leanset/curve/overlap.hpp"
#include "leanset/fit/analysis.hpp"
#include "leanset/io/inspect.hpp"
#include "leanset/io/read.hpp"
#include "leanset/parallel/monitor.hpp"
#include "leanset/reduce/comparison.hpp"
#include "leanset/reduce/search.hpp"
#include "leanset/select/ranking.hpp"

namespace leanset {

struct Provenance {
  std::string program_version;
  std::uint64_t seed = 0;
  int ranks = 1;
  /// TOML that repeats the run.
  std::string job;
};

/// All that a run can find. A command fills the parts that it has, an archive keeps them, and the
/// summary and the page are made from them alone. No other module knows an archive's names.
struct Results {
  /// The archive that they were loaded from, if any.
  std::string path;
  Provenance provenance;
  std::optional<Timing> timing;

  std::optional<DataSummary> data;
  std::optional<DataSummary> test_data;
  std::optional<Inspection> inspection;

  std::optional<Protocol> protocol;
  std::optional<Curve> curve;
  std::optional<Analysis> analysis;
  std::optional<Overlap> overlap;

  std::optional<Ranking> ranking;
  std::optional<Search> search;
  std::optional<ReductionRecord> reduction;
  /// One for each classifier. After a reduction they are trained on its rows, and the next two are
  /// as in an Assessment.
  std::vector<Evaluation> evaluations;
  std::vector<Evaluation> baseline;
  std::vector<Evaluation> random_sample;
  std::optional<Comparison> comparison;
};

Group to_tree(const Results& results);
/// Throws an Error if a part lacks a member or has it in another shape, or if the parts disagree.
Results from_tree(const Group& root);

}  // namespace leanset
