#pragma once

#include <string>
#include <string_view>

#include "leanset/archive/results.hpp"
#include "leanset/parallel/monitor.hpp"

namespace leanset {

/// Sixteen hexadecimal digits that stand for a description of a run's data and options.
std::string run_key(std::string_view description);

/// Partial results, kept beside the archive that they are for. The file is named by the run's key,
/// so a run with other data or options neither reads nor replaces it. Only the root rank uses it.
class Checkpoint {
 public:
  Checkpoint(const std::string& archive_path, std::string_view key);

  /// Empty if there is none, or if it is damaged, which is noted: the work can be done again.
  Results load(Monitor& monitor) const;
  void save(const Results& results) const;
  /// For when the archive is safe.
  void remove() const;

 private:
  std::string path_;
};

}  // namespace leanset
