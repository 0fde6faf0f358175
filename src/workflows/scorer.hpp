#pragma once

#include <optional>
#include <string>
#include <vector>

#include "classify/detector/detector.hpp"
#include "export/extended_rows.hpp"
#include "io/stream.hpp"
#include "leanset/unlabelled.hpp"
#include "workflows/job.hpp"

namespace leanset {

/// Takes the new rows of `predict` through a detector to the export, a round at a time, and counts
/// them.
class Scorer {
 public:
  /// It reads the headers, so that a wrong file is refused before a model is trained. `may_pause`
  /// says that the rows come from a pipe.
  Scorer(const Communicator& comm, Job& job, const Schema& schema, const PredictOptions& options,
         bool may_pause);

  /// Only the counts and the comparison are set.
  Alerts score(const Detector& detector);

 private:
  void note_first_words();
  void count_words();
  Detections detect(const Detector& detector, const Table& rows);
  void keep(const Detections& found, RowPredictions& kept) const;
  void write(const Detections& found);

  Communicator comm_;
  const Context& context_;
  Monitor& monitor_;
  bool may_pause_;
  const Schema& schema_;
  std::string path_;
  FeatureStream stream_;
  CopiedColumns columns_;
  io::Names added_;
  /// Each with a comma after it.
  std::vector<std::string> class_cells_;
  std::optional<ExtendedRowWriter> writer_;
  RowPredictions* kept_ = nullptr;
  Alerts counts_;
  Weight quiet_above_quartile_ = 0;
  /// By feature.
  std::vector<bool> has_noted_words_;
};

}  // namespace leanset
