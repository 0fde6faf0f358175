#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "io/source.hpp"
#include "leanset/rows.hpp"
#include "leanset/table.hpp"
#include "parallel/communicator.hpp"
#include "parallel/monitor.hpp"

// These read new rows by a schema, a bounded piece at a time, so that they can sit in a pipe.
// Columns are matched by name, in any order, and those that are not features are passed over.

namespace leanset {

namespace io {
struct StreamState;
}

/// Features and labels, in this process alone.
class RowStream {
 public:
  /// Reads the first file's header. Of `options`, only the label, the missing words, the encoding
  /// and the head count. If a feature has `bin_edges`, in rising order, a number is read as the
  /// first edge that is not less, or else as the largest double. That spares sorting numbers that
  /// will only be binned.
  RowStream(const Input& input, const Schema& schema, const ReadOptions& options,
            const std::vector<std::optional<std::vector<double>>>& bin_edges = {});
  ~RowStream();

  /// Whether the first file has a label column.
  bool has_labels() const { return has_labels_; }

  /// The next rows, at least one, in input order; nothing after the last. The table has the
  /// schema's features, with dictionaries of its own. Its classes are the schema's, then the unseen
  /// ones among its rows. A row without a label has `no_class`.
  std::optional<Table> next();
  /// Says how many cells so far were past their feature's limit, if any were.
  void note_absurd_cells(Monitor& monitor) const;

 private:
  std::unique_ptr<io::StreamState> state_;
  bool has_labels_;
};

/// Features alone, shared among ranks, which make every call together. No label or weight is read.
class FeatureStream {
 public:
  /// Reads the first file's header.
  FeatureStream(const Communicator& comm, const Input& input, const Schema& schema,
                const ReadOptions& options);
  ~FeatureStream();

  /// Of the current table; null after the last.
  const io::Header* header() const;
  void next_table();
  /// This rank's share of the table's next round, which conforms to the schema; nothing after the
  /// last. The shares lie end to end, and one with no rows has no columns. `see` is given the
  /// cells.
  std::optional<Table> next_round(const std::function<void(const io::ColumnBatch&)>& see);
  /// For each feature, the words that this rank has met among its numbers. They are read as missing
  /// cells, so that one odd row does not end a stream.
  std::vector<std::int64_t> words_for_numbers() const;
  /// Says how many cells so far were past their feature's limit, if any were.
  void note_absurd_cells(Monitor& monitor) const;
  /// As InputReader::notes.
  const io::Names& notes() const;

  /// Gives `use` the current header, and then those of all the tables that are not in a pipe. A
  /// rank may call it alone.
  void peek_at_headers(const std::function<void(const io::Header&)>& use) const;

 private:
  std::unique_ptr<io::StreamState> state_;
};

/// Whether reading may have to wait for rows that do not exist yet. Several ranks wait for a whole
/// round, and one alone passes on what has come. Call it on the root.
bool may_pause(const Input& input);

}  // namespace leanset
