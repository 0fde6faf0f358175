#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "io/inputs.hpp"
#include "leanset/rows.hpp"

namespace leanset {

/// What it takes to find rows again. It is whole on every rank, but only the root can read a pipe's
/// copy.
struct RowOrigin {
  struct SourceTable {
    std::string input;
    /// As the reader knows them, and as the input spells them.
    io::Names names;
    io::Names spelt_names;
    /// Some of its rows come with a weight that is in no column, as in ARFF.
    bool has_row_weights = false;
    /// If its path gives the label of its rows: that label, and the column for it.
    std::string label = {};
    std::string label_column = {};
  };

  /// Rows whose positions and lines both rise by one. A file with a row on each line needs few.
  struct LineRun {
    std::int64_t first_row = 0;
    std::int64_t first_line = 0;
    std::int64_t rows = 0;
    std::size_t table = 0;
  };

  io::OpenInput input;
  std::vector<io::SourceRecord> records;
  std::vector<SourceTable> tables;
  /// By position.
  std::vector<LineRun> lines;
  /// For each file. While a file has this identity, it needs no checksum to prove it unchanged.
  std::vector<std::optional<io::File::Identity>> identities = settled_identities(input);

  /// A file that has only just been written has none, since another write within the same tick of
  /// the file system's clock would not show.
  static std::vector<std::optional<io::File::Identity>> settled_identities(
      const io::OpenInput& input);

  /// Throws a UsageError if no row was read at the position.
  const LineRun& run_of(std::int64_t source_row) const;
  /// "file:line".
  std::string source_of(std::int64_t source_row) const;
};

}  // namespace leanset
