// Parquet stores most columns as a dictionary and codes, just as a Table does. Arrow's readers of
// whole arrays expand numbers again, so this uses its column readers, which can give the codes.
// Each distinct value is then looked at once. No batch spans two pages, as a page may be of
// another encoding than the one before.

#include "io/arrow/column_chunk.hpp"

#include <arrow/memory_pool.h>
#include <parquet/column_page.h>
#include <parquet/column_reader.h>
#include <parquet/exception.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "io/arrow/values.hpp"
#include "io/text/scan.hpp"

namespace leanset::io {
namespace {

struct PagePosition {
  /// Of the current page.
  std::int64_t rows_left = 0;
  bool is_coded = false;
  /// Whole pages within so many rows are not even decompressed.
  std::int64_t rows_to_skip = 0;
};

/// Keeps a PagePosition up to date.
class WatchedPages final : public parquet::PageReader {
 public:
  WatchedPages(std::unique_ptr<parquet::PageReader> pages, PagePosition& position)
      : pages_(std::move(pages)), position_(position) {
    pages_->set_data_page_filter([&position](const parquet::DataPageStats& page) {
      const bool is_skipped = page.num_values <= position.rows_to_skip;
      if (is_skipped) position.rows_to_skip -= page.num_values;
      return is_skipped;
    });
  }

  std::shared_ptr<parquet::Page> NextPage() override {
    std::shared_ptr<parquet::Page> page = pages_->NextPage();
    if (page && (page->type() == parquet::PageType::DATA_PAGE ||
                 page->type() == parquet::PageType::DATA_PAGE_V2)) {
      const auto& data = static_cast<const parquet::DataPage&>(*page);
      position_.rows_left = data.num_values();
      position_.is_coded = data.encoding() == parquet::Encoding::RLE_DICTIONARY ||
                           data.encoding() == parquet::Encoding::PLAIN_DICTIONARY;
    }
    return page;
  }
  void set_max_page_header_size(std::uint32_t size) override {
    pages_->set_max_page_header_size(size);
  }

 private:
  std::unique_ptr<parquet::PageReader> pages_;
  PagePosition& position_;
};

void require_sound(bool holds) {
  if (!holds) throw parquet::ParquetException("a column's pages do not fit its rows");
}

template <class Type>
class TypedChunk final : public ColumnChunk {
 public:
  TypedChunk(parquet::RowGroupReader& group, int column, std::size_t version)
      : column_(*group.metadata()->schema()->Column(column)), stored_(column_), version_(version) {
    auto pages = std::make_unique<WatchedPages>(group.GetColumnPageReader(column), page_);
    reader_ = std::static_pointer_cast<parquet::TypedColumnReader<Type>>(
        parquet::ColumnReader::Make(&column_, std::move(pages), arrow::system_memory_pool()));
  }

  std::int64_t advance(std::int64_t rows) override {
    if (column_.max_repetition_level() > 0) {
      for (; rows > 0; --rows) read(1);
      return INT64_MAX;
    }
    if (rows >= page_.rows_left) {
      reader_->Skip(page_.rows_left);
      page_.rows_to_skip = rows - page_.rows_left;
      require_sound(reader_->HasNext());
      rows = std::exchange(page_.rows_to_skip, 0);
    }
    require_sound(rows < page_.rows_left && reader_->Skip(rows) == rows);
    return page_.rows_left -= rows;
  }

  ColumnCells read(std::size_t rows) override {
    if (column_.max_repetition_level() > 0)
      return as_text(rows, [&](std::size_t) { append_list(); });
    page_.rows_left -= rows;
    levels_.resize(rows);
    return page_.is_coded ? read_codes(rows) : read_values(rows);
  }

 private:
  using Value = typename Type::c_type;

  bool is_present(std::size_t row) const { return levels_[row] == column_.max_definition_level(); }

  /// Moves the `present` cells from the front to their rows.
  template <class Cell>
  void spread(std::vector<Cell>& cells, std::size_t present, Cell missing) const {
    for (std::size_t row = cells.size(); row > present;) {
      --row;
      cells[row] = is_present(row) && present > 0 ? cells[--present] : missing;
    }
  }

  // Arrow marks ReadBatchWithDictionary as experimental, and documents it only for a chunk whose
  // pages are all coded. It is called here for any coded page.
  ColumnCells read_codes(std::size_t rows) {
    codes_.resize(rows);
    const Value* values = nullptr;
    std::int32_t count = 0;
    std::int64_t present = 0;
    const bool is_first = !dictionary_size_;
    require_sound(std::cmp_equal(
        rows, reader_->ReadBatchWithDictionary(rows, levels_.data(), nullptr, codes_.data(),
                                               &present, is_first ? &values : nullptr, &count)));
    if (is_first) take_dictionary({values, static_cast<std::size_t>(count)});
    std::uint32_t highest = 0;
    for (const std::uint32_t code : std::span(codes_).first(present))
      highest = std::max(highest, code);
    require_sound(present == 0 || highest < dictionary_size_);
    spread(codes_, present, -1);
    if (words_.empty()) return CodedNumbers{codes_.data(), coded_numbers_, version_};
    return CategoryCells{codes_.data(), words_, version_};
  }

  void take_dictionary(std::span<const Value> values) {
    dictionary_size_ = values.size();
    coded_numbers_.resize(values.size());
    if (stored_.to_numbers(values, coded_numbers_.data())) return;
    words_.resize(values.size());
    for (std::size_t code = 0; code < values.size(); ++code)
      stored_.append(values[code], words_[code]);
  }

  ColumnCells read_values(std::size_t rows) {
    if (rows > capacity_) values_ = std::make_unique<Value[]>(capacity_ = rows);
    std::int64_t count = 0;
    require_sound(std::cmp_equal(
        rows, reader_->ReadBatch(rows, levels_.data(), nullptr, values_.get(), &count)));
    const std::span<const Value> present(values_.get(), count);
    numbers_.resize(rows);
    if (stored_.to_numbers(present, numbers_.data())) {
      spread(numbers_, present.size(), std::nan(""));
      return NumberCells<double>(numbers_);
    }
    auto next = present.begin();
    return as_text(rows, [&](std::size_t row) {
      if (next != present.end() && (present.size() == rows || is_present(row))) {
        stored_.append(*next++, text_);
      }
    });
  }

  TextCells as_text(std::size_t rows, auto append_cell) {
    text_.clear();
    starts_.assign(rows + 1, 0);
    for (std::size_t row = 0; row < rows; ++row) {
      append_cell(row);
      text_ += ',';
      starts_[row + 1] = text_.size();
    }
    require_sound(text_.size() <= UINT32_MAX);
    text_.append(text_padding, ' ');
    return {text_.data(), starts_.data()};
  }

  /// With commas between its elements. Only the next row's first element shows where it ends.
  void append_list() {
    require_sound(has_element_ || read_element());
    text_ += element_;
    while (read_element() && repetition_ > 0) text_.append(",").append(element_);
  }

  bool read_element() {
    Value value{};
    std::int16_t level = 0;
    std::int64_t present = 0;
    has_element_ = reader_->ReadBatch(1, &level, &repetition_, &value, &present) == 1;
    element_.clear();
    if (present == 1) stored_.append(value, element_);
    return has_element_;
  }

  const parquet::ColumnDescriptor& column_;
  StoredValues stored_;
  std::size_t version_;
  PagePosition page_;
  std::shared_ptr<parquet::TypedColumnReader<Type>> reader_;
  std::vector<std::int16_t> levels_;

  /// The dictionary has words, or else numbers.
  std::optional<std::size_t> dictionary_size_;
  std::vector<std::string> words_;
  std::vector<double> coded_numbers_;
  std::vector<std::int32_t> codes_;

  /// Not a vector, since std::vector<bool> has no contiguous storage.
  std::unique_ptr<Value[]> values_;
  std::size_t capacity_ = 0;
  std::vector<double> numbers_;
  std::string text_;
  std::vector<std::uint32_t> starts_;

  bool has_element_ = false;
  std::string element_;
  std::int16_t repetition_ = 0;
};

template <class... Types>
std::unique_ptr<ColumnChunk> open_typed(parquet::RowGroupReader& group, int column,
                                        std::size_t version) {
  const parquet::Type::type type = group.metadata()->schema()->Column(column)->physical_type();
  std::unique_ptr<ColumnChunk> chunk;
  require_sound(((type == Types::type_num &&
                  (chunk = std::make_unique<TypedChunk<Types>>(group, column, version))) ||
                 ...));
  return chunk;
}

}  // namespace

std::unique_ptr<ColumnChunk> open_column_chunk(parquet::RowGroupReader& group, int column,
                                               std::size_t version) {
  return open_typed<parquet::BooleanType, parquet::Int32Type, parquet::Int64Type,
                    parquet::Int96Type, parquet::FloatType, parquet::DoubleType,
                    parquet::ByteArrayType, parquet::FLBAType>(group, column, version);
}

}  // namespace leanset::io
