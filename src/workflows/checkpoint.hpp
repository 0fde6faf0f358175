#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "leanset/learner.hpp"
#include "workflows/job.hpp"

namespace leanset {

/// Sixteen hexadecimal digits that stand for a description of a run's data and options.
std::string run_key(std::string_view description);

/// A learner's part of such a description: its name, its version and its own options.
std::string describe(const LearnerIdentity& identity);

/// A job's finished work, kept beside the archive that it is for. The file is named by the key, so
/// a run with other data or options neither reads nor replaces it. Only the root keeps one, and
/// only if there is an archive; elsewhere these calls do nothing.
class Checkpoint {
 public:
  /// `add_parts` adds the finished work to the results that are to be saved.
  Checkpoint(Job& job, std::string_view key, std::function<void(Results&)> add_parts);

  bool is_kept() const { return !path_.empty(); }
  /// Empty if there is none, or if it is damaged, which is noted: the work can be done again.
  Results load() const;
  void mark_unsaved() { has_unsaved_work_ = true; }
  /// Saves unsaved work, unless the last save was too recent.
  void save_if_due();
  void save();
  /// Runs `work`, and saves what it has done, also if it is stopped or fails. For the message of a
  /// stop, `done` puts that in words: "20 of 100 trials".
  void run(const std::function<void()>& work, const std::function<std::string()>& done);
  /// For when the archive is safe.
  void remove() const;

 private:
  Job& job_;
  std::function<void(Results&)> add_parts_;
  std::string path_;
  bool has_unsaved_work_ = false;
  bool was_saved_ = false;
  double start_;
  double next_save_;
};

}  // namespace leanset
