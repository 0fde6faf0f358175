#include <arrow/memory_pool.h>
#include <arrow/util/key_value_metadata.h>
#include <parquet/exception.h>
#include <parquet/file_reader.h>

#include <algorithm>

#include "io/arrow/arrow.hpp"
#include "io/arrow/column_chunk.hpp"
#include "io/arrow/values.hpp"

namespace leanset::io {
namespace {

/// Its path, without the levels that only make a list.
std::string column_name(const parquet::ColumnDescriptor& column) {
  std::string name = column.path()->ToDotString();
  for (const std::string_view levels : {".list.element", ".list.item"}) {
    const std::size_t at = name.find(levels);
    if (at != std::string::npos && column.max_repetition_level() > 0) name.erase(at, levels.size());
  }
  return name;
}

class ArrowReader final : public ParquetReader {
 public:
  explicit ArrowReader(const std::string& path) {
    parquet::ReaderProperties properties(arrow::system_memory_pool());
    // Otherwise each rank would hold all of a row group that it shares with others.
    properties.enable_buffered_stream();
    properties.set_page_checksum_verification(true);
    file_ = parquet::ParquetFileReader::OpenFile(path, /*memory_map=*/false, properties);
    metadata_ = file_->metadata();
    for (int group = 0; group < metadata_->num_row_groups(); ++group) {
      const std::int64_t rows = metadata_->RowGroup(group)->num_rows();
      if (rows < 0 || rows > INT64_MAX - group_starts_.back()) {
        throw parquet::ParquetException("a row group has an impossible number of rows");
      }
      group_starts_.push_back(group_starts_.back() + rows);
    }
  }

  std::vector<roles::Field> fields() const override {
    std::vector<roles::Field> fields(metadata_->num_columns());
    for (std::size_t index = 0; index < fields.size(); ++index) {
      const parquet::ColumnDescriptor& column = *metadata_->schema()->Column(index);
      fields[index].name = column_name(column);
      if (StoredValues(column).is_moment()) fields[index].kind = roles::Kind::date;
      if (column.max_repetition_level() > 0) fields[index].kind = roles::Kind::text;
    }
    return fields;
  }

  std::string pandas_metadata() const override {
    const auto& pairs = metadata_->key_value_metadata();
    return pairs ? pairs->Get("pandas").ValueOr("") : "";
  }

  std::int64_t rows() const override { return group_starts_.back(); }

  std::size_t read(std::int64_t first, std::size_t most, std::span<ColumnCells> into) override {
    if (first < next_row_ || first >= group_end_) open_group(first);
    std::int64_t count = std::min<std::int64_t>(most, group_end_ - first);
    for (const auto& chunk : chunks_) count = std::min(count, chunk->advance(first - next_row_));
    for (std::size_t column = 0; column < chunks_.size(); ++column) {
      into[column] = chunks_[column]->read(count);
    }
    next_row_ = first + count;
    return count;
  }

 private:
  void open_group(std::int64_t row) {
    const auto end = std::ranges::upper_bound(group_starts_, row);
    const int index = end - group_starts_.begin() - 1;
    next_row_ = end[-1];
    group_end_ = *end;
    chunks_.clear();
    group_ = file_->RowGroup(index);
    for (int column = 0; column < metadata_->num_columns(); ++column) {
      chunks_.push_back(open_column_chunk(*group_, column, index));
    }
  }

  std::unique_ptr<parquet::ParquetFileReader> file_;
  std::shared_ptr<parquet::FileMetaData> metadata_;
  /// The first row of each row group, and then the number of rows.
  std::vector<std::int64_t> group_starts_ = {0};
  std::shared_ptr<parquet::RowGroupReader> group_;
  std::vector<std::unique_ptr<ColumnChunk>> chunks_;
  std::int64_t next_row_ = 0;
  std::int64_t group_end_ = 0;
};

}  // namespace

std::unique_ptr<ParquetReader> ArrowPlugin::open_reader(const std::string& path) const {
  return std::make_unique<ArrowReader>(path);
}

const ParquetPlugin* leanset_parquet_plugin() {
  static const ArrowPlugin plugin;
  return &plugin;
}

}  // namespace leanset::io
