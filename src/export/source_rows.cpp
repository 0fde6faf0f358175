// A table keeps only the codes of its features, so chosen rows are written whole by finding them in
// the input again, which costs no memory.

#include "export/source_rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "base/file_clash.hpp"
#include "base/option_name.hpp"
#include "export/text_file.hpp"
#include "io/memory/memory_source.hpp"
#include "io/origin.hpp"
#include "io/reread.hpp"
#include "leanset/error.hpp"
#include "roles/label_column.hpp"

namespace leanset {
namespace {

constexpr std::size_t bytes_in_a_write = 1 << 20;

/// The places of the positions in `source_rows`, in input order.
std::vector<std::size_t> input_order(const RowOrigin& origin,
                                     std::span<const std::int64_t> source_rows) {
  for (const std::int64_t position : source_rows) origin.run_of(position);
  std::vector<std::size_t> order(source_rows.size());
  std::iota(order.begin(), order.end(), 0);
  const auto position_of = [&](std::size_t place) { return source_rows[place]; };
  std::ranges::sort(order, {}, position_of);
  if (const auto twice = std::ranges::adjacent_find(order, {}, position_of); twice != order.end()) {
    throw UsageError(fmt::format("the row at position {} is chosen twice", source_rows[*twice]));
  }
  return order;
}

/// The columns of all the input's tables, and then the added ones.
class FileColumns {
 public:
  FileColumns(const RowOrigin& origin, const std::vector<InputColumn>& added)
      : origin_(origin), added_(added) {
    for (const RowOrigin::SourceTable& table : origin.tables) {
      io::Names names = table.names;
      if (table.has_row_weights) names.emplace_back(roles::exported_weight);
      places_.push_back(columns_.place(names, table.spelt_names));
    }
    for (const RowOrigin::SourceTable& table : origin.tables) {
      if (!table.label.empty()) label_place_ = columns_.place({table.label_column}, {}).front();
    }
    const io::Names& names = columns_.names;
    for (const InputColumn& column : added) {
      const std::size_t place = std::ranges::find(names, column.name) - names.begin();
      added_places_.push_back(place < names.size() ? place
                                                   : columns_.append(column.name, column.name));
    }
    others_.resize(names.size());
    // A row from a table without weights counts once.
    if (const auto weights = roles::find_weights(names)) others_[*weights] = "1";
  }

  std::string header_line() const { return columns_.header_line(); }

  /// Starts on a table's rows.
  RowCopier copier(std::size_t table, const io::Dialect& dialect) {
    if (label_place_) others_[*label_place_] = csv_cell(origin_.tables[table].label);
    auto sources = sources_of(places_[table], others_.size());
    for (const std::size_t place : added_places_) sources[place].reset();
    return {dialect, std::move(sources)};
  }

  /// The cells that are not the input's, for one of the added columns' rows.
  std::span<const std::string> other_cells(std::size_t row) {
    for (std::size_t column = 0; column < added_.size(); ++column) {
      others_[added_places_[column]] = csv_cell(io::text_of_cell(added_[column], row));
    }
    return others_;
  }

 private:
  const RowOrigin& origin_;
  const std::vector<InputColumn>& added_;
  CopiedColumns columns_;
  /// For each table.
  std::vector<std::vector<std::size_t>> places_;
  /// Of the labels that the files' names give.
  std::optional<std::size_t> label_place_;
  std::vector<std::size_t> added_places_;
  std::vector<std::string> others_;
};

}  // namespace

void write_source_rows(const RowOrigin& origin, std::span<const std::int64_t> source_rows,
                       const WriteRowsOptions& options, bool overwrite,
                       const std::function<bool()>& should_stop) {
  const std::string& path = options.export_path;
  check_source_rows_export(path);
  for (const InputColumn& column : options.added) io::check_cells(column, source_rows.size());
  std::vector<NamedFile> inputs;
  inputs.reserve(origin.input.files.size());
  for (const io::FileLocation& file : origin.input.files) inputs.push_back({"the data", file.path});
  refuse_clashes({{{option_name("export"), path}}}, inputs);

  const std::vector<std::size_t> order = input_order(origin, source_rows);
  std::vector<std::int64_t> positions(order.size());
  std::ranges::transform(order, positions.begin(), [&](auto place) { return source_rows[place]; });
  FileColumns columns(origin, options.added);
  TextFile sink(path, overwrite);
  std::string text = columns.header_line();
  auto next = order.begin();
  const auto copy_table = [&](std::size_t table, const io::Header& header) -> io::RowUse {
    sink.expect_rows_of(header);
    return [&, copier = columns.copier(table, header.dialect)](const io::ColumnBatch& batch,
                                                               std::size_t row) {
      copier.append(batch, row, columns.other_cells(*next++), text);
      text.back() = '\n';
      if (text.size() < bytes_in_a_write) return;
      sink.write(text);
      text.clear();
    };
  };
  io::reread_rows(origin, positions, copy_table, should_stop);
  sink.write(text);
  sink.commit();
}

}  // namespace leanset
