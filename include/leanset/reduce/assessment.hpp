#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "leanset/classify/evaluation.hpp"
#include "leanset/parallel/monitor.hpp"
#include "leanset/reduce/hdr.hpp"

namespace leanset {

/// What became of one class's rows.
struct ClassRows {
  std::string name;
  Weight before = 0;
  std::int64_t distinct_before = 0;
  std::int64_t after = 0;
  /// The rows, among `distinct_before` and `after`, whose features another class has too.
  std::int64_t conflicting_before = 0;
  std::int64_t conflicting_after = 0;
};

/// In both shards, rows with equal features are on one rank, as `distinct_rows` leaves them.
std::vector<ClassRows> count_class_rows(const Communicator& comm, const Shard& distinct,
                                        const Shard& reduced);

/// Whether a reduction earned its keep. Each list has an evaluation for each classifier.
struct Assessment {
  std::vector<Evaluation> reduced;
  /// Trained on all the rows and features.
  std::vector<Evaluation> baseline;
  /// Trained on a stratified random sample of as many raw rows as the reduction has.
  std::vector<Evaluation> random_sample;
};

/// `distinct` is what was reduced, and `test` conforms to it.
Assessment assess(const Communicator& comm, const Shard& distinct, const Reduction& reduction,
                  const Shard& test, std::span<const ClassifierOptions> classifiers,
                  std::uint64_t seed, Monitor& monitor);

}  // namespace leanset
