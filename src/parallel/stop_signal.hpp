#pragma once

namespace leanset {

/// While one exists, USR1, TERM and INT ask this process to stop, and do not kill it. A second INT
/// does, for a user who will not wait. Work that has not stopped after ten seconds is abandoned,
/// with the exit status of a stop, so that a long trial cannot outlast a time limit.
class StopSignal {
 public:
  explicit StopSignal(bool is_root);
  ~StopSignal();
  StopSignal(const StopSignal&) = delete;
  StopSignal& operator=(const StopSignal&) = delete;

  /// On this rank. A launcher may signal only some, so the ranks must agree on a stop.
  bool received() const;
};

}  // namespace leanset
