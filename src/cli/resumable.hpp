#pragma once

#include <optional>
#include <string_view>

#include "cli/command.hpp"
#include "leanset/archive/checkpoint.hpp"
#include "leanset/parallel/stop_signal.hpp"

namespace leanset::cli {

/// Lets a run that is stopped, or killed, lose little. A run with no archive to write has no place
/// for a checkpoint, and a signal simply ends it.
class Resumable {
 public:
  /// From here on, a signal only asks for a stop.
  explicit Resumable(const Context& context);

  /// Whether this rank keeps checkpoints. If not, `resume`, `save` and `finish` do nothing.
  bool keeps_checkpoints() const { return stop_ && context_.comm.is_root(); }
  /// What an earlier run with this key saved, or no results. Call it before `save`.
  Results resume(std::string_view key);
  void save(Results so_far) const;
  /// On this rank.
  bool should_stop() const { return stop_ && stop_->received(); }
  /// For when the archive is safe.
  void finish() const;

 private:
  const Context& context_;
  std::optional<StopSignal> stop_;
  std::optional<Checkpoint> checkpoint_;
};

}  // namespace leanset::cli
