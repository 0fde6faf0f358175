#pragma once

#include <optional>
#include <string>

#include "cli/command.hpp"
#include "leanset/archive/checkpoint.hpp"
#include "leanset/curve/measure.hpp"
#include "leanset/parallel/stop_signal.hpp"

namespace leanset::cli {

/// Measures a curve so that a run which is stopped, or killed, loses little. A run with no archive
/// to write has no place for a checkpoint, and is simply measured.
class ResumableCurve {
 public:
  /// From here on, a stop signal waits for the next gap between trials.
  ResumableCurve(Context& context, double checkpoint_seconds);

  /// Measures what neither the curve nor a checkpoint has. Returns false if it was stopped.
  bool measure(const Pool& pool, const CurveOptions& options, Curve& curve);
  /// For when the archive is safe.
  void finish() const;

 private:
  void resume(Curve& curve);
  void save(const Curve& curve);

  Context& context_;
  double checkpoint_seconds_;
  double last_saved_ = 0;
  std::optional<StopSignal> stop_;
  std::optional<Checkpoint> checkpoint_;
};

}  // namespace leanset::cli
