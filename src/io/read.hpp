#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "leanset/data.hpp"
#include "leanset/inspect.hpp"
#include "leanset/rows.hpp"
#include "parallel/communicator.hpp"
#include "parallel/monitor.hpp"
#include "roles/added_columns.hpp"
#include "roles/finding.hpp"
#include "table/absurd.hpp"
#include "table/shard.hpp"

// Each rank reads its share of the rows. All ranks make each call together.

namespace leanset {

/// What is kept beside the labelled rows' cells. None costs anything unless it is asked for.
struct KeptRows {
  /// The table gets `source_rows`, and the data an `origin`.
  bool source_rows = false;
  /// As TableOptions::keep_unlabelled.
  bool unlabelled = false;
  /// If no column orders or groups the rows, the time column is kept, if there is one.
  bool time = false;
  /// It is then kept even if a column groups the rows, and comes before that one in the metadata.
  bool time_beside_groups = false;
  /// The data gets `hosts`, if a column has addresses.
  bool hosts = false;
  /// The data has `marks` even if no file is a batch.
  bool marks = false;

  // These two count only beside `unlabelled`.
  /// No label is read: it is as if all their cells were empty.
  bool ignores_labels = false;
  /// If no name shows the label, the last column is taken for it, as it is for other commands.
  bool guesses_label = false;
  /// In a row that is read by a schema, a word among a feature's numbers is a missing cell.
  bool admits_words = false;
};

struct Data {
  Shard shard;
  DataSummary summary;
  Schema schema;
  std::shared_ptr<const RowOrigin> origin;
  /// The shard's labels as the input spells them. It has no words if no row has a label.
  Column labels;
  /// The addresses of the shard's rows, as categories.
  std::optional<Column> hosts;
  /// One for each of the shard's rows, or none at all if no row on any rank is from a batch.
  std::vector<roles::Mark> marks;
  /// Of training data. The findings are in the order of the columns.
  roles::Findings left_out;
  Leaks leaks;
  /// The shard's cells that were made missing.
  std::vector<AbsurdCell> absurd_cells;
};

/// Reads the input as one table, and decides its features and classes. `compared` are the rows
/// that will be read by its schema, for ReadOptions::shared_columns.
Data read_data(const Communicator& comm, const Input& input, const ReadOptions& options,
               Monitor& monitor, const KeptRows& keep = {}, std::span<const Input> compared = {});

/// Reads new rows that conform to a schema. Of `options`, the label, the missing words, the
/// encoding and the head count, and `drop` if it names the weights.
Data read_conforming(const Communicator& comm, const Input& input, const Schema& schema,
                     const ReadOptions& options, Monitor& monitor, const KeptRows& keep = {});

}  // namespace leanset
