#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "leanset/error.hpp"

namespace leanset {

class Communicator;

/// Where a workflow runs, and how it reports to its caller. No member changes a result.
struct Context {
  /// The threads of this process that share the work. By default, the cores that it may use.
  std::optional<int> threads;
  /// MPI ranks to use instead of threads (see leanset/mpi.hpp). All make the same call, and the
  /// first gets the results.
  std::shared_ptr<const Communicator> ranks;

  /// These two are called by the first rank alone, one call at a time, but from any thread.
  std::function<void(std::string_view text)> note;
  /// `done` is a share, from 0 to 1.
  std::function<void(std::string_view task, double done)> progress;
  /// Asked often, and from several threads at once. After a yes the workflow throws Stopped.
  std::function<bool()> should_stop;

  /// The HDF5 archive to save the results in. Until then, `curve`, `compare` and the searches of
  /// `reduce` keep their finished work in a checkpoint beside it, and the same call resumes it.
  std::string archive;
  /// The least time between two checkpoints. By default it is about a second.
  std::optional<double> checkpoint_seconds;
  /// Whether the archive and exports may replace files. They never replace an input.
  bool overwrite = false;

  /// How notes and results write an option's name. For an Error, see `Error::message`.
  OptionSpelling spelling = keyword_spelling;
  /// The caller's description of the run, which the results keep.
  std::string job;
};

}  // namespace leanset
