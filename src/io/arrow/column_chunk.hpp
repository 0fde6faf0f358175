#pragma once

#include <parquet/file_reader.h>

#include <cstddef>
#include <cstdint>
#include <memory>

#include "io/batch.hpp"

namespace leanset::io {

/// Reads one column of a row group, forwards.
class ColumnChunk {
 public:
  virtual ~ColumnChunk() = default;

  /// Passes over `rows` rows. Returns how many can then be read at once, which is at least one.
  virtual std::int64_t advance(std::int64_t rows) = 0;
  /// The cells last until the next call.
  virtual ColumnCells read(std::size_t rows) = 0;
};

/// `version` tells its dictionary from that of any other chunk of the column.
std::unique_ptr<ColumnChunk> open_column_chunk(parquet::RowGroupReader& group, int column,
                                               std::size_t version);

}  // namespace leanset::io
