// The last cell of a column may change its type, so the rows wait as text in a file of Arrow's.
// A column then gets the first type to which all its cells can be cast.

#include <arrow/array.h>
#include <arrow/compute/cast.h>
#include <arrow/io/file.h>
#include <arrow/ipc/reader.h>
#include <arrow/ipc/writer.h>
#include <arrow/record_batch.h>
#include <arrow/table.h>
#include <arrow/util/bitmap_builders.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/writer.h>
#include <parquet/exception.h>

#include <algorithm>

#include "io/arrow/arrow.hpp"

namespace leanset::io {
namespace {

using TypePointer = std::shared_ptr<arrow::DataType>;

template <class T>
T value_of(arrow::Result<T> result) {
  PARQUET_THROW_NOT_OK(result.status());
  return std::move(result).ValueUnsafe();
}

std::shared_ptr<arrow::Array> as_array(const TextColumn& column) {
  std::vector<std::uint8_t> is_present(column.starts.size() - 1);
  for (std::size_t row = 0; row < is_present.size(); ++row) {
    is_present[row] = column.starts[row + 1] > column.starts[row];
  }
  return std::make_shared<arrow::StringArray>(is_present.size(), arrow::Buffer::Wrap(column.starts),
                                              std::make_shared<arrow::Buffer>(column.text),
                                              value_of(arrow::internal::BytesToBits(is_present)));
}

// In slices, since a cast goes on after a cell has failed, and failing is slow.
bool can_cast(const arrow::ChunkedArray& column, const TypePointer& type) {
  constexpr std::int64_t slice = 4096;
  for (std::int64_t first = 0; first < column.length(); first += slice) {
    if (!arrow::compute::Cast(column.Slice(first, slice), type).ok()) return false;
  }
  return true;
}

/// Whether a cell such as 02 would lose its zero if it were stored as a number.
bool has_leading_zeros(const arrow::ChunkedArray& column) {
  return std::ranges::any_of(column.chunks(), [](const auto& chunk) {
    const auto& cells = static_cast<const arrow::StringArray&>(*chunk);
    for (std::int64_t row = 0; row < cells.length(); ++row) {
      const std::string_view cell = cells.GetView(row);
      if (cell.size() > 1 && cell[0] == '0' && cell[1] != '.') return true;
    }
    return false;
  });
}

TypePointer type_of(const arrow::ChunkedArray& column, const std::shared_ptr<arrow::Field>& model) {
  // An empty column is there to be filled in, as the label of a batch is.
  const bool is_empty = column.null_count() == column.length();
  if (model && model->type()->id() == arrow::Type::DICTIONARY) {
    return is_empty ? arrow::utf8() : arrow::dictionary(arrow::int32(), arrow::utf8());
  }
  if (model && can_cast(column, model->type())) return model->type();
  if (is_empty || has_leading_zeros(column)) return arrow::utf8();
  for (const TypePointer& type :
       {arrow::int64(), arrow::uint64(), arrow::float64(), arrow::boolean()}) {
    if (can_cast(column, type)) return type;
  }
  return arrow::utf8();
}

std::shared_ptr<arrow::Schema> schema_of(const std::string& path) {
  std::shared_ptr<arrow::Schema> schema = arrow::schema(arrow::FieldVector());
  if (path.empty()) return schema;
  parquet::arrow::FileReaderBuilder builder;
  PARQUET_THROW_NOT_OK(builder.OpenFile(path));
  PARQUET_THROW_NOT_OK(value_of(builder.Build())->GetSchema(&schema));
  return schema;
}

class ArrowWriter final : public ParquetWriter {
 public:
  ArrowWriter(const roles::Names& names, const std::string& scratch_path)
      : scratch_path_(scratch_path),
        scratch_(value_of(arrow::io::FileOutputStream::Open(scratch_path))) {
    arrow::FieldVector fields;
    for (const std::string& name : names) fields.push_back(arrow::field(name, arrow::utf8()));
    text_schema_ = arrow::schema(std::move(fields));
    waiting_ = value_of(arrow::ipc::MakeStreamWriter(scratch_, text_schema_));
  }

  void add_row_group(std::span<const TextColumn> columns) override {
    arrow::ArrayVector arrays;
    for (const TextColumn& column : columns) arrays.push_back(as_array(column));
    PARQUET_THROW_NOT_OK(waiting_->WriteRecordBatch(
        *arrow::RecordBatch::Make(text_schema_, arrays.front()->length(), arrays)));
  }

  void write(const std::string& path, const std::string& model) override {
    PARQUET_THROW_NOT_OK(waiting_->Close());
    PARQUET_THROW_NOT_OK(scratch_->Close());
    const auto mapped =
        value_of(arrow::io::MemoryMappedFile::Open(scratch_path_, arrow::io::FileMode::READ));
    const arrow::RecordBatchVector groups =
        value_of(value_of(arrow::ipc::RecordBatchStreamReader::Open(mapped))->ToRecordBatches());
    const auto text = value_of(arrow::Table::FromRecordBatches(text_schema_, groups));
    const std::shared_ptr<arrow::Schema> model_schema = schema_of(model);
    arrow::FieldVector fields = text_schema_->fields();
    for (std::size_t index = 0; index < fields.size(); ++index) {
      fields[index] = fields[index]->WithType(
          type_of(*text->column(index), model_schema->GetFieldByName(fields[index]->name())));
    }

    const auto file = value_of(arrow::io::FileOutputStream::Open(path));
    const auto writer = value_of(parquet::arrow::FileWriter::Open(
        arrow::Schema(fields), arrow::default_memory_pool(), file,
        parquet::WriterProperties::Builder()
            .compression(arrow::Compression::SNAPPY)
            ->enable_page_checksum()
            ->build(),
        parquet::ArrowWriterProperties::Builder().store_schema()->build()));
    for (const auto& group : groups) {
      PARQUET_THROW_NOT_OK(writer->NewRowGroup());
      for (std::size_t index = 0; index < fields.size(); ++index) {
        PARQUET_THROW_NOT_OK(writer->WriteColumnChunk(
            *value_of(arrow::compute::Cast(*group->column(index), fields[index]->type()))));
      }
    }
    PARQUET_THROW_NOT_OK(writer->Close());
    PARQUET_THROW_NOT_OK(file->Close());
  }

 private:
  std::string scratch_path_;
  std::shared_ptr<arrow::io::FileOutputStream> scratch_;
  std::shared_ptr<arrow::Schema> text_schema_;
  std::shared_ptr<arrow::ipc::RecordBatchWriter> waiting_;
};

}  // namespace

std::unique_ptr<ParquetWriter> ArrowPlugin::open_writer(const roles::Names& names,
                                                        const std::string& scratch_path) const {
  return std::make_unique<ArrowWriter>(names, scratch_path);
}

}  // namespace leanset::io
