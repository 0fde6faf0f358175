// Every rank opens the file and decodes its own rows. A share need not start where a row group
// does, since pandas writes a million rows as one group.

#include "io/parquet/parquet_source.hpp"

#include <fmt/format.h>
#include <xxhash.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <filesystem>
#include <numeric>
#include <utility>

#include "base/names.hpp"
#include "io/json/json_header.hpp"
#include "io/parquet/plugin.hpp"
#include "io/text/blocks.hpp"
#include "io/text/other_formats.hpp"
#include "leanset/error.hpp"

namespace leanset::io {
namespace {

/// A folder's name, in which Hive writes odd characters as in a URL.
std::string partition_text(std::string_view text) {
  std::string plain;
  for (std::size_t at = 0; at < text.size(); ++at) {
    unsigned char byte = 0;
    const char* const digits = text.data() + at + 1;
    const bool is_escape = text[at] == '%' && at + 2 < text.size() &&
                           std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
    plain += is_escape ? static_cast<char>(byte) : text[at];
    at += is_escape ? 2 : 0;
  }
  return plain == "__HIVE_DEFAULT_PARTITION__" ? "" : plain;
}

class ParquetSource final : public Source {
 public:
  ParquetSource(const Communicator& comm, const FileLocation& location,
                const SourceOptions& options)
      : comm_(comm), location_(location), options_(options), file_(location) {
    require_same_contents(comm, file_);
    const ParquetPlugin& plugin = parquet_plugin(location.path);
    reader_ = guarded([&] { return plugin.open_reader(location.path); });
  }

  std::optional<Header> next_table() override {
    if (std::exchange(has_begun_, true)) return std::nullopt;
    Header header{.dialect = {.format = Format::verbatim}, .line_unit = "row", .is_parquet = true};
    header.input = location_.path;
    header.has_names = true;
    add_stored_fields(header);
    add_partitions(header);
    header.spelt_names = header.names();
    if (reader_->rows() > 0 && are_positions(header.spelt_names)) {
      read_batch(0, 1);
      std::string scratch;
      for (std::size_t column = 0; column < header.fields.size(); ++column) {
        header.first_row.emplace_back(batch_.token(0, column, scratch));
      }
    }
    settle_names(header);
    return header;
  }

  std::optional<std::int64_t> read_round(std::optional<std::int64_t> most_rows,
                                         const BatchSink& use) override {
    // A stream keeps a whole round in memory, so its shares are short. Otherwise they are long,
    // since each starts with a costly seek.
    const std::size_t bytes = options_.block_bytes * (options_.is_stream ? 1 : 128);
    const std::int64_t share_rows =
        std::clamp<std::size_t>(bytes / (sizeof(double) * (1 + cells_.size())), 1, 1 << 30);
    const std::int64_t rows = std::min(
        {reader_->rows() - next_row_, share_rows * comm_.size(), most_rows.value_or(INT64_MAX)});
    if (rows == 0) return std::nullopt;
    const Run share = comm_.part_of(rows);
    for (std::size_t done = 0, count = 0; done < share.count; done += count) {
      count = read_batch(next_row_ + share.first + done, std::min(batch_rows, share.count - done));
      std::iota(batch_.positions.begin(), batch_.positions.end(), done);
      use(batch_);
    }
    next_row_ += rows;
    return share.count;
  }

  bool read_towards(std::int64_t line, const BatchSink& use) override {
    if (line < next_row_ || line >= reader_->rows()) return false;
    next_row_ = line + read_batch(line, batch_rows);
    use(batch_);
    return true;
  }

  bool has_more_rows() override { return next_row_ < reader_->rows(); }

  // It hashes the file's bytes, which is much less work than hashing the decoded cells.
  std::uint64_t checksum() const override {
    if (options_.is_stream) return 0;
    constexpr std::uint64_t step = 1 << 18;
    const Run pieces = comm_.part_of((size() + step - 1) / step);
    std::vector<char> piece;
    std::uint64_t sum = 0;
    for (std::uint64_t at = pieces.first * step; at < pieces.end() * step; at += step) {
      piece.resize(std::min(step, size() - at));
      file_.read_at(at, piece);
      sum += XXH3_64bits_withSeed(piece.data(), piece.size(), at);
    }
    std::uint64_t seed = next_row_;
    for (const std::string& name : location_.partitions) {
      seed = XXH3_64bits_withSeed(name.data(), name.size(), seed);
    }
    const std::vector<std::uint64_t> parts = comm_.all_gather_one(sum);
    return std::reduce(parts.begin(), parts.end(), seed);
  }

  // A damaged footer may claim any number of rows.
  std::size_t expected_rows() const override { return std::min(reader_->rows(), 64 * size()); }
  std::int64_t size() const override { return file_.identity().size; }

 private:
  static constexpr std::size_t batch_rows = 2048;

  template <class Work>
  std::invoke_result_t<Work> guarded(Work work) const {
    try {
      return work();
    } catch (const std::bad_alloc&) {
      throw;
    } catch (const std::exception& error) {
      const std::string_view cause = error.what();
      throw Error(fmt::format("{}: the Parquet file is damaged, truncated or encrypted ({})",
                              location_.path, trim(cause.substr(0, cause.find('\n')))));
    }
  }

  // An unnamed index, which pandas or Dask stores as __NAME__, is hidden. A named one comes first,
  // and is marked so that it does not become a feature.
  void add_stored_fields(Header& header) {
    const Names index = strings_under(reader_->pandas_metadata(), "index_columns");
    std::vector<Field> fields = reader_->fields();
    cells_.resize(fields.size());
    for (const bool takes_index : {true, false}) {
      for (std::size_t column = 0; column < fields.size(); ++column) {
        Field& field = fields[column];
        field.is_index = std::ranges::count(index, field.name) > 0;
        const bool is_unnamed = field.name.starts_with("__") && field.name.ends_with("__");
        if (field.is_index != takes_index || (field.is_index && is_unnamed)) continue;
        header.fields.push_back(field);
        stored_columns_.push_back(column);
      }
    }
  }

  void add_partitions(Header& header) {
    for (const std::string_view folder : location_.partitions) {
      const std::size_t sign = folder.find('=');
      const std::string name = partition_text(folder.substr(0, sign));
      if (find_name(header.names(), name)) continue;
      header.fields.push_back({.name = name});
      partition_values_.push_back(partition_text(folder.substr(sign + 1)));
    }
  }

  std::size_t read_batch(std::int64_t first, std::size_t most) {
    const std::size_t rows = guarded([&] { return reader_->read(first, most, cells_); });
    batch_.columns.clear();
    for (const std::size_t column : stored_columns_) batch_.columns.push_back(cells_[column]);
    static constexpr std::array<std::int32_t, batch_rows> zeros{};
    for (const std::string& value : partition_values_) {
      batch_.columns.emplace_back(CategoryCells{zeros.data(), {&value, 1}});
    }
    batch_.resize(rows);
    std::iota(batch_.indices.begin(), batch_.indices.end(), 0);
    std::iota(batch_.lines.begin(), batch_.lines.end(), first);
    return rows;
  }

  const Communicator& comm_;
  FileLocation location_;
  SourceOptions options_;
  File file_;
  std::unique_ptr<ParquetReader> reader_;
  bool has_begun_ = false;
  std::int64_t next_row_ = 0;
  /// In the file's order.
  std::vector<ColumnCells> cells_;
  /// Those that the header has, before the partitions.
  std::vector<std::size_t> stored_columns_;
  Names partition_values_;
  ColumnBatch batch_;
};

}  // namespace

bool is_parquet_file(const FileLocation& file) {
  std::error_code unknown;
  if (file.path == "-" || !std::filesystem::is_regular_file(file.path, unknown)) return false;
  File bytes(file);
  return bytes.is_plain_file() && is_parquet(bytes.peek());
}

std::unique_ptr<Source> open_parquet_source(const Communicator& comm, const FileLocation& file,
                                            const SourceOptions& options) {
  return std::make_unique<ParquetSource>(comm, file, options);
}

}  // namespace leanset::io
