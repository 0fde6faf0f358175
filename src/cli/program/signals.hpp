#pragma once

#include <atomic>
#include <thread>

namespace leanset::cli {

/// Answers signals on a thread of its own. A process has at most one.
///
/// In a resumable run, USR1, TERM and INT only ask for a stop. Work that has not stopped after ten
/// seconds is abandoned, with the exit status of a stop, so that a long trial cannot outlast a time
/// limit. A second INT kills the process, for a user who will not wait. In any other run, TERM and
/// INT kill it and USR1 does nothing. Temporary files are removed in every case.
class SignalWatcher {
 public:
  explicit SignalWatcher(bool is_resumable);
  SignalWatcher(const SignalWatcher&) = delete;
  SignalWatcher& operator=(const SignalWatcher&) = delete;
  /// Later signals do nothing, as the process is about to end.
  ~SignalWatcher();

  /// Whether this process prints a message when it abandons work.
  void set_prints(bool prints) { prints_ = prints; }
  /// On this rank. A launcher may signal only some, so the ranks must agree on a stop.
  bool asked_to_stop() const { return asked_to_stop_; }

 private:
  void watch(bool is_resumable);

  std::atomic<bool> prints_ = false;
  std::atomic<bool> asked_to_stop_ = false;
  std::thread thread_;
};

}  // namespace leanset::cli
