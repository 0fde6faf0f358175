#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "leanset/archive/group.hpp"
#include "leanset/parallel/monitor.hpp"

namespace leanset {

/// Sixteen hexadecimal digits that stand for a description of a run's data and options.
std::string run_key(std::string_view description);

/// Partial results, kept beside the archive that they are for. The file is named by the run's key,
/// so a run with other data or options neither reads nor replaces it. Only the root rank uses it.
class Checkpoint {
 public:
  Checkpoint(const std::string& archive_path, std::string_view key);

  const std::string& path() const { return path_; }
  /// Nothing if there is none, or if it is damaged, which is noted: the work can be done again.
  std::optional<Group> load(Monitor& monitor) const;
  void save(const Group& results) const;
  /// For when the archive is safe.
  void remove() const;

 private:
  std::string path_;
};

}  // namespace leanset
