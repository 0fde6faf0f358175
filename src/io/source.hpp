#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "io/batch.hpp"
#include "io/header.hpp"

namespace leanset::io {

/// By path, the fields that a pass through JSON lines has found.
using SurveyedFields = std::map<std::string, std::vector<Field>>;

struct SourceOptions {
  std::string encoding;
  /// The user's words for a missing cell.
  Names missing;
  /// About how much input a rank takes in a round.
  std::size_t block_bytes = 1 << 20;
  /// Whether a line of empty cells, such as ",,", is a row.
  bool keeps_empty_rows = false;
  /// Each round is coded by itself and passed on, so no checksum is kept.
  bool is_stream = false;
  /// The columns that a header is likely to name.
  Names known_columns;
  /// The columns that JSON lines in a pipe are taken to have, beside those of their first row.
  Names expected_columns;
  /// No more rows than this will be read.
  std::optional<std::int64_t> head;
  /// Copies of the options share it, so a file is surveyed once however often it is opened.
  std::shared_ptr<SurveyedFields> surveyed = std::make_shared<SurveyedFields>();
};

using BatchSink = std::function<void(ColumnBatch&)>;

/// A format. It gives the tables of one file, or of memory, as a header and batches of columns.
/// Rows come in rounds, and the ranks' shares of a round lie end to end in rank order. All ranks
/// make every call together.
class Source {
 public:
  virtual ~Source() = default;

  /// Starts on the next table: a zip or tar file may hold several.
  virtual std::optional<Header> next_table() = 0;
  /// Gives `use` this rank's share of the next round, in order. If `most_rows` is given, in every
  /// call, the whole round has no more. It returns nothing after the table's last round, and
  /// otherwise the number of positions in the share. Those may be more than its rows: an empty row
  /// or a repeated header that is passed over takes a position, as it does in pandas.
  virtual std::optional<std::int64_t> read_round(std::optional<std::int64_t> most_rows,
                                                 const BatchSink& use) = 0;
  /// In place of `read_round`, for a rank alone that wants few rows: takes a step towards the row
  /// at `line`, and may leave out those before it. Returns false at the table's end.
  virtual bool read_towards(std::int64_t /*line*/, const BatchSink& use) {
    return read_round(std::nullopt, use).has_value();
  }
  /// Whether a row follows those that `most_rows` let in. It refuses nothing that it finds there,
  /// and no round may be read after it.
  virtual bool has_more_rows() = 0;
  /// Of what has been read of the table. It does not depend on how the rows were shared.
  virtual std::uint64_t checksum() const = 0;
  /// For users, on what has been passed over.
  virtual Names notes() const { return {}; }

  /// A guess at the table's rows, for reserving memory.
  virtual std::size_t expected_rows() const = 0;
  /// In bytes.
  virtual std::int64_t size() const = 0;
};

}  // namespace leanset::io
