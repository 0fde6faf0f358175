#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/batch.hpp"
#include "roles/heading.hpp"

// Apache Arrow's library brings some hundred others with it, and loading them takes longer than
// many whole commands. So the code that calls it, in io/arrow, is a plugin that is loaded for the
// first Parquet file. This is all that the two sides know of each other. The plugin may throw any
// std::exception.

namespace leanset::io {

class ParquetReader {
 public:
  virtual ~ParquetReader() = default;

  /// Nested fields have their paths for names.
  virtual std::vector<roles::Field> fields() const = 0;
  /// The JSON in which pandas describes the table. It may be empty.
  virtual std::string pandas_metadata() const = 0;
  virtual std::int64_t rows() const = 0;
  /// Gives each column's cells, from the row `first` on, and returns how many: from 1 to `most`.
  /// They last until the next call.
  virtual std::size_t read(std::int64_t first, std::size_t most, std::span<ColumnCells> into) = 0;
};

/// Cells that lie end to end. An empty one is missing.
struct TextColumn {
  std::string text;
  /// One more than there are cells.
  std::vector<std::int32_t> starts = {0};
};

/// Takes text, and finds each column's type when it has seen all of it.
class ParquetWriter {
 public:
  virtual ~ParquetWriter() = default;

  virtual void add_row_group(std::span<const TextColumn> columns) = 0;
  /// If `model` is the path of a Parquet file, a column keeps the type that it has there.
  virtual void write(const std::string& path, const std::string& model) = 0;
};

class ParquetPlugin {
 public:
  virtual ~ParquetPlugin() = default;

  virtual std::unique_ptr<ParquetReader> open_reader(const std::string& path) const = 0;
  /// The rows wait in the file at `scratch_path`.
  virtual std::unique_ptr<ParquetWriter> open_writer(const roles::Names& names,
                                                     const std::string& scratch_path) const = 0;
};

/// Throws an Error, which starts with `path`, if the build has no plugin.
const ParquetPlugin& parquet_plugin(std::string_view path);

/// The one symbol that the plugin exports.
extern "C" [[gnu::visibility("default")]] const ParquetPlugin* leanset_parquet_plugin();

}  // namespace leanset::io
