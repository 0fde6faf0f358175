// The origin knows each row's line. So a second pass goes straight to the lines that are wanted,
// and leaves a table after the last of them.

#include "io/reread.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/memory/memory_source.hpp"
#include "leanset/error.hpp"
#include "parallel/state.hpp"

namespace leanset::io {
namespace {

[[noreturn]] void refuse_changed(const std::string& input) {
  throw Error(
      fmt::format("{} has changed since it was read, so its rows cannot be written", input));
}

class Rereader {
 public:
  Rereader(const RowOrigin& origin, std::span<const std::int64_t> positions,
           const TableUse& use_table, const std::function<bool()>& should_stop)
      : origin_(origin),
        options_(origin.input.options),
        positions_(positions),
        use_table_(use_table),
        should_stop_(should_stop) {
    options_.is_stream = true;
  }

  /// Throws if the input has changed. Unless the files' identities prove that it has not, it is
  /// read in full to compare the checksums.
  void require_unchanged() const {
    const std::vector<FileLocation>& files = origin_.input.files;
    bool is_sure = origin_.input.columns.empty();
    for (std::size_t index = 0; index < std::min(files.size(), origin_.records.size()); ++index) {
      if (files[index].copy) continue;
      const File::Identity now = File(files[index]).identity();
      if (now.size != origin_.records[index].size) refuse_changed(files[index].path);
      is_sure = is_sure && origin_.identities[index] == now;
    }
    if (is_sure) return;
    InputReader reader(alone_, origin_.input);
    while (reader.next_table() != nullptr) {
      while (reader.read_round([](ColumnBatch&) {})) stop_if_asked();
    }
    const auto differs = std::ranges::mismatch(origin_.records, reader.records()).in1;
    if (differs != origin_.records.end()) refuse_changed(differs->name);
  }

  void read() {
    for (const FileLocation& file : origin_.input.files) {
      if (!positions_.empty()) read_tables(*open_file(alone_, file, options_));
    }
    if (!positions_.empty() && !origin_.input.columns.empty()) {
      read_tables(*open_memory_source(alone_, origin_.input.columns, options_));
    }
    if (!positions_.empty()) refuse_changed(origin_.records.front().name);
  }

 private:
  void stop_if_asked() const {
    if (should_stop_ && should_stop_()) throw_stopped();
  }

  /// The line of the next row that is wanted, if that is in the current table.
  std::optional<std::int64_t> wanted_line() const {
    if (positions_.empty()) return std::nullopt;
    const RowOrigin::LineRun& run = origin_.run_of(positions_.front());
    if (run.table != table_) return std::nullopt;
    return run.first_line + positions_.front() - run.first_row;
  }

  BatchSink start_table(const Header& header) {
    if (table_ == origin_.tables.size() ||
        header.fields.size() != origin_.tables[table_].names.size()) {
      refuse_changed(header.input);
    }
    return [this, use = use_table_(table_, header)](const ColumnBatch& batch) {
      std::optional<std::int64_t> wanted = wanted_line();
      for (std::size_t row = 0; row < batch.rows(); ++row) {
        if (batch.lines[row] != wanted) continue;
        use(batch, row);
        positions_ = positions_.subspan(1);
        wanted = wanted_line();
      }
    };
  }

  void read_tables(Source& source) {
    for (; !positions_.empty(); ++table_) {
      const std::optional<Header> header = source.next_table();
      if (!header) return;
      const BatchSink take = start_table(*header);
      while (const std::optional<std::int64_t> wanted = wanted_line()) {
        if (!source.read_towards(*wanted, take)) refuse_changed(header->input);
        if (wanted_line() == wanted) stop_if_asked();
      }
    }
  }

  const Communicator alone_;
  const RowOrigin& origin_;
  SourceOptions options_;
  /// Those still to come.
  std::span<const std::int64_t> positions_;
  const TableUse& use_table_;
  const std::function<bool()>& should_stop_;
  std::size_t table_ = 0;
};

}  // namespace

void reread_rows(const RowOrigin& origin, std::span<const std::int64_t> positions,
                 const TableUse& use_table, const std::function<bool()>& should_stop) {
  Rereader rereader(origin, positions, use_table, should_stop);
  rereader.require_unchanged();
  rereader.read();
}

void read_headers(const FileLocation& file, const SourceOptions& options,
                  const std::function<void(Header&)>& use) {
  const Communicator alone;
  const std::unique_ptr<Source> source = open_file(alone, file, options);
  while (std::optional<Header> header = source->next_table()) use(*header);
}

}  // namespace leanset::io
