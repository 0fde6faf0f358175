#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "leanset/io/write.hpp"
#include "leanset/parallel/communicator.hpp"
#include "leanset/parallel/monitor.hpp"
#include "leanset/table/table.hpp"

namespace leanset {

struct SynthOptions {
  std::int64_t rows = 0;
  /// Every seed samples the same imaginary network, so one seed's rows can test another's.
  std::uint64_t seed = 1;
};

struct SynthSummary {
  std::vector<std::string> classes;
  std::vector<Weight> class_counts;
};

/// Synthetic flows shaped like KDD'99: 41 features and five unbalanced, overlapping classes. Each
/// `block` of a seed has a random stream of its own; fewer rows are a prefix of more.
Table synthetic_flows(std::uint64_t seed, std::uint64_t block, std::size_t rows);

/// Makes blocks on all ranks and appends them to `writer`: the same rows at any rank count.
SynthSummary write_synthetic_flows(const Communicator& comm, const SynthOptions& options,
                                   TableWriter& writer, Monitor& monitor);

}  // namespace leanset
