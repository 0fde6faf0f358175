// Columns in the caller's memory. A batch points into them, or holds the few cells that a reader
// has converted. Each rank takes its own rows of each round, so no column is copied or sent.

#include "io/memory/memory_source.hpp"

#include <fmt/format.h>
#include <xxhash.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <tuple>
#include <utility>

#include "base/count_text.hpp"
#include "base/random.hpp"
#include "leanset/error.hpp"

namespace leanset::io {
namespace {

constexpr std::size_t batch_rows = 2048;

std::size_t count_cells(const InputColumn& column) {
  return std::visit(
      []<class Cells>(const Cells& cells) {
        if constexpr (requires { cells.codes; }) {
          return cells.codes.size();
        } else {
          return cells.size();
        }
      },
      column.cells);
}

/// Room for the cells that a column's reader gives.
using CellBuffers = std::tuple<std::vector<double>, std::vector<std::int64_t>,
                               std::vector<std::string>, std::vector<std::int32_t>>;

/// Views the rows from `first` on. Plain strings are categories whose dictionary is those rows.
struct CellsOfRows {
  std::size_t first = 0;
  /// 0, 1, 2 and so on, one for each row.
  std::span<const std::int32_t> counting;
  CellBuffers& buffers;

  template <class Cell>
  std::span<const Cell> view(const Array<Cell>& cells) const {
    return cells.span().subspan(first, counting.size());
  }
  template <class Cell>
  std::span<const Cell> view(const CellReader<Cell>& reader) const {
    auto& cells = std::get<std::vector<Cell>>(buffers);
    cells.resize(counting.size());
    reader.read(first, cells);
    return cells;
  }

  template <class Cells>
  ColumnCells operator()(const Cells& cells) const {
    if constexpr (requires { cells.codes; }) {
      return CategoryCells{view(cells.codes).data(), cells.values.span()};
    } else if constexpr (std::is_same_v<decltype(view(cells)), std::span<const std::string>>) {
      return CategoryCells{counting.data(), view(cells), first};
    } else {
      return view(cells);
    }
  }
};

void check_codes(const std::string& name, const auto& categories) {
  const std::vector<std::int32_t> rows(batch_rows);
  CellBuffers buffers;
  std::int32_t highest = -1;
  for (std::size_t first = 0; first < categories.codes.size(); first += batch_rows) {
    const std::size_t count = std::min(batch_rows, categories.codes.size() - first);
    const CellsOfRows part{first, std::span(rows).first(count), buffers};
    for (const std::int32_t code : part.view(categories.codes)) highest = std::max(highest, code);
  }
  if (highest >= std::ssize(categories.values)) {
    throw Error(fmt::format("column {} has the code {}, but only {} values", shown(name), highest,
                            categories.values.size()));
  }
}

std::uint64_t hash_cell(std::string_view text) {
  return XXH3_64bits(text.data(), text.size());
}
std::uint64_t hash_cell(double number) {
  return std::bit_cast<std::uint64_t>(number);
}
std::uint64_t hash_cell(std::int64_t number) {
  return number;
}

std::uint64_t sum_hashes(const auto& cells, std::size_t first, std::size_t rows,
                         std::uint64_t salt) {
  const auto sum_of = [&](auto hash_of_row) {
    std::uint64_t sum = 0;
    for (std::size_t row = 0; row < rows; ++row) {
      sum += scramble(hash_of_row(row) + salt * (first + row + 1));
    }
    return sum;
  };
  if constexpr (std::is_same_v<decltype(cells), const CategoryCells&>) {
    if (cells.dictionary.size() < rows) {
      std::vector<std::uint64_t> hashes{hash_cell("")};
      for (const auto& value : cells.dictionary) hashes.push_back(hash_cell(value));
      return sum_of([&](std::size_t row) { return hashes[std::max(cells.codes[row], -1) + 1]; });
    }
  }
  return sum_of([&](std::size_t row) { return hash_cell(cells[row]); });
}

class MemorySource final : public Source {
 public:
  MemorySource(const Communicator& comm, std::span<const InputColumn> columns,
               const SourceOptions& options)
      : comm_(comm),
        columns_(columns),
        rows_(count_cells(columns.front())),
        rows_in_share_(1 + options.block_bytes / (sizeof(double) * columns.size())),
        keeps_checksum_(!options.is_stream),
        counting_(batch_rows),
        buffers_(columns.size()) {
    for (const InputColumn& column : columns) check_cells(column, rows_);
    std::iota(counting_.begin(), counting_.end(), 0);
  }

  std::optional<Header> next_table() override {
    if (std::exchange(has_begun_, true)) return std::nullopt;
    Header header{.dialect = {.format = Format::verbatim}, .line_unit = "row"};
    header.input = memory_name;
    Names names;
    for (const InputColumn& column : columns_) {
      header.fields.push_back({.name = names.emplace_back(column.name)});
      names_checksum_ = scramble(names_checksum_) + hash_cell(column.name);
    }
    header.has_names = !std::ranges::all_of(names, &std::string::empty);
    if (rows_ > 0 && (!header.has_names || are_positions(names))) {
      for (const InputColumn& column : columns_)
        header.first_row.push_back(text_of_cell(column, 0));
    }
    if (header.has_names) header.spelt_names = std::move(names);
    settle_names(header);
    return header;
  }

  std::optional<std::int64_t> read_round(std::optional<std::int64_t> most_rows,
                                         const BatchSink& use) override {
    const std::size_t rows = std::min<std::size_t>(
        std::min(rows_ - next_row_, std::min(rows_in_share_, most_in_share) * comm_.size()),
        most_rows.value_or(INT64_MAX));
    if (rows == 0) return std::nullopt;
    const Run share = comm_.part_of(rows);
    for (std::size_t done = 0; done < share.count; done += batch_rows) {
      const std::size_t first = next_row_ + share.first + done;
      point_batch(first, std::min<std::size_t>(batch_rows, share.count - done));
      std::iota(batch_.positions.begin(), batch_.positions.end(), done);
      if (keeps_checksum_) add_to_checksum(first);
      use(batch_);
    }
    next_row_ += rows;
    return share.count;
  }

  bool has_more_rows() override { return next_row_ < rows_; }

  std::uint64_t checksum() const override {
    const std::vector<std::uint64_t> parts = comm_.all_gather_one(cells_checksum_);
    return std::reduce(parts.begin(), parts.end(), names_checksum_);
  }

  std::size_t expected_rows() const override { return rows_; }
  /// Each cell counts as eight bytes.
  std::int64_t size() const override { return sizeof(double) * rows_ * columns_.size(); }

 private:
  /// Positions in a share have 32 bits.
  static constexpr std::size_t most_in_share = 1 << 30;

  void point_batch(std::size_t first, std::size_t rows) {
    batch_.columns.clear();
    for (std::size_t column = 0; column < columns_.size(); ++column) {
      const CellsOfRows view{first, std::span(counting_).first(rows), buffers_[column]};
      batch_.columns.push_back(std::visit(view, columns_[column].cells));
    }
    batch_.resize(rows);
    std::iota(batch_.indices.begin(), batch_.indices.end(), 0);
    std::iota(batch_.lines.begin(), batch_.lines.end(), first);
  }

  // Each cell is hashed with its row and column, so the sum is the same however rows are shared.
  void add_to_checksum(std::size_t first) {
    std::uint64_t sum = 0;
    for (std::size_t column = 0; column < columns_.size(); ++column) {
      const std::uint64_t salt = scramble(column + 1) | 1;
      sum += std::visit(
          [&](const auto& cells) { return sum_hashes(cells, first, batch_.rows(), salt); },
          batch_.columns[column]);
    }
    cells_checksum_ += sum;
  }

  const Communicator& comm_;
  std::span<const InputColumn> columns_;
  std::size_t rows_;
  std::size_t rows_in_share_;
  bool keeps_checksum_;
  bool has_begun_ = false;
  std::size_t next_row_ = 0;
  std::uint64_t names_checksum_ = 0;
  std::uint64_t cells_checksum_ = 0;
  std::vector<std::int32_t> counting_;
  std::vector<CellBuffers> buffers_;
  ColumnBatch batch_;
};

}  // namespace

std::unique_ptr<Source> open_memory_source(const Communicator& comm,
                                           std::span<const InputColumn> columns,
                                           const SourceOptions& options) {
  return std::make_unique<MemorySource>(comm, columns, options);
}

void check_cells(const InputColumn& column, std::size_t rows) {
  if (count_cells(column) != rows) {
    throw Error(fmt::format("column {} has {}, but the table has {}", shown(column.name),
                            format_count(count_cells(column), "cell", "cells"),
                            format_count(rows, "row", "rows")));
  }
  const auto check = [&](const auto& cells) {
    if constexpr (requires { cells.codes; }) check_codes(column.name, cells);
  };
  std::visit(check, column.cells);
}

std::string text_of_cell(const InputColumn& column, std::size_t row) {
  const std::int32_t zero = 0;
  CellBuffers buffers;
  const ColumnBatch batch{
      .columns = {std::visit(CellsOfRows{row, {&zero, 1}, buffers}, column.cells)}, .indices = {0}};
  std::string scratch;
  return std::string(batch.token(0, 0, scratch));
}

}  // namespace leanset::io
