#pragma once

#include <cstdint>
#include <string>

#include "leanset/archive/layout.hpp"
#include "leanset/io/read.hpp"
#include "leanset/parallel/monitor.hpp"

namespace leanset {

// The parts of an archive that every command writes.

/// The root's attributes.
struct Provenance {
  std::string program_version;
  std::uint64_t seed = 0;
  int ranks = 1;
  /// TOML that repeats the run.
  std::string job;
};

void lay_out(const ArchiveLayout& root, Provenance& provenance);
void lay_out(const ArchiveLayout& root, DataSummary& data);
void lay_out(const ArchiveLayout& root, Timing& timing);

/// In a group of the caller's choice: for data other than the main input.
void lay_out_data(const ArchiveLayout& group, DataSummary& data);

}  // namespace leanset
