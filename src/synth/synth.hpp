#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "export/write.hpp"
#include "leanset/synth.hpp"
#include "leanset/table.hpp"
#include "parallel/communicator.hpp"
#include "parallel/monitor.hpp"

namespace leanset {

/// Synthetic flows shaped like KDD'99: 41 features and five unbalanced, overlapping classes. Each
/// `block` of a seed has a random stream of its own; fewer rows are a prefix of more.
Table synthetic_flows(std::uint64_t seed, std::uint64_t block, std::size_t rows);

/// Makes blocks on all ranks and appends them to `writer`: the same rows at any rank count.
SynthSummary write_synthetic_flows(const Communicator& comm, const SynthOptions& options,
                                   TableWriter& writer, Monitor& monitor);

}  // namespace leanset
