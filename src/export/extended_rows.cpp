#include "export/extended_rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "leanset/error.hpp"

namespace leanset {

ExtendedRowWriter::ExtendedRowWriter(const Communicator& comm, const std::string& path,
                                     bool overwrite, CopiedColumns columns, const io::Names& added)
    : comm_(comm), columns_(std::move(columns)) {
  CopiedColumns written;
  for (std::size_t column = 0; column < columns_.names.size(); ++column) {
    if (std::ranges::count(added, columns_.names[column]) > 0) continue;
    kept_.push_back(column);
    written.append(columns_.names[column], columns_.spelt_names[column]);
  }
  empty_cells_.resize(kept_.size());
  for (const std::string& name : added) written.append(name, name);
  if (comm.is_root()) {
    sink_.emplace(path, overwrite).write(written.header_line());
  }
  comm.barrier();
}

void ExtendedRowWriter::begin_table(const io::Header& header) {
  if (sink_) sink_->expect_rows_of(header);
  CopiedColumns all = columns_;
  const std::vector<std::size_t> places = all.place(header.names(), {});
  if (all.names.size() > columns_.names.size()) {
    throw Error(fmt::format(
        "{} has a column, {}, that would be lost, as the names are already written; give it first",
        header.input, shown(all.names.back())));
  }
  const auto all_sources = sources_of(places, all.names.size());
  std::vector<std::optional<std::size_t>> sources;
  sources.reserve(kept_.size());
  for (const std::size_t column : kept_) sources.push_back(all_sources[column]);
  copier_.emplace(header.dialect, std::move(sources));
}

void ExtendedRowWriter::add_rows(const io::ColumnBatch& batch) {
  if (!copier_) return;
  for (std::size_t row = 0; row < batch.rows(); ++row) {
    copier_->append(batch, row, empty_cells_, rows_);
    ends_.push_back(rows_.size());
  }
}

void ExtendedRowWriter::end_round(
    const std::function<void(std::size_t row, std::string& text)>& append_cells) {
  lines_.clear();
  for (std::size_t row = 0, start = 0; row < ends_.size(); start = ends_[row++]) {
    lines_.append(rows_, start, ends_[row] - start);
    append_cells(row, lines_);
    lines_ += '\n';
  }
  rows_.clear();
  ends_.clear();
  // The root's lines come first, so it need not wait for the others to write them.
  if (sink_) sink_->write(lines_);
  for (const auto& lines : comm_.gather(std::span(lines_).first(sink_ ? 0 : lines_.size()))) {
    if (sink_) sink_->write({lines.data(), lines.size()});
  }
}

void ExtendedRowWriter::finish() {
  // A rank that has failed must keep the file from appearing.
  comm_.barrier();
  if (sink_) sink_->commit();
  comm_.barrier();
}

}  // namespace leanset
