#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "leanset/context.hpp"
#include "leanset/table.hpp"

namespace leanset {

struct SynthOptions {
  std::int64_t rows = 0;
  /// Every seed samples the same imaginary network, so one seed's rows can test another's.
  std::uint64_t seed = 1;
  /// .csv or .arff, and then .gz to compress. "-" is standard output.
  std::string export_path;
};

struct SynthSummary {
  std::vector<std::string> classes;
  std::vector<Weight> class_counts;
};

/// Writes synthetic labelled flows, for trials and benchmarks.
SynthSummary synth(const SynthOptions& options, const Context& context = {});

}  // namespace leanset
