// The origin knows each row's line. So a second pass only counts line ends on its way, splits the
// lines that are wanted, and leaves a table after the last of them.

#include "io/reread.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/memory/memory_source.hpp"
#include "io/text/records.hpp"
#include "io/text/rows.hpp"
#include "io/text/scan.hpp"
#include "leanset/error.hpp"
#include "parallel/state.hpp"

namespace leanset::io {
namespace {

[[noreturn]] void refuse_changed(const std::string& input) {
  throw Error(
      fmt::format("{} has changed since it was read, so its rows cannot be written", input));
}

/// Moves `line` on to `wanted`, and returns the text from there. It is empty if it ends first.
std::string_view skip_lines(std::string_view text, std::int64_t& line, std::int64_t wanted) {
  // Lines are counted a stretch at a time, and a stretch that goes too far is halved.
  std::size_t stretch = 1 << 14;
  while (line < wanted && !text.empty()) {
    const std::string_view lines = text.substr(0, next_line(text, wanted - line > 4 ? stretch : 0));
    const std::int64_t count = count_lines(lines);
    if (line + count > wanted) {
      stretch /= 2;
      continue;
    }
    line += count;
    text.remove_prefix(lines.size());
  }
  return text;
}

/// Readies a reader for the next member of a zip file, since a conversion may hold text back.
void leave_table(BlockReader& reader, const Header& header, const FileLocation& file,
                 const SourceOptions& options) {
  if (options.encoding.empty() || header.input == file.path) return;
  while (reader.next_block(options.block_bytes, std::nullopt)) {
  }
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

  /// What the file system does not vouch for is read through, for its checksum.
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
      while (reader.read_round([](ColumnBatch&) {})) heed_stop();
    }
    const auto differs = std::ranges::mismatch(origin_.records, reader.records()).in1;
    if (differs != origin_.records.end()) refuse_changed(differs->name);
  }

  void read() {
    for (const FileLocation& file : origin_.input.files) {
      if (!positions_.empty()) read_file(file);
    }
    if (!positions_.empty()) read_memory();
    if (!positions_.empty()) refuse_changed(origin_.records.front().name);
  }

 private:
  void heed_stop() const {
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

  void read_file(const FileLocation& file) {
    BlockReader reader(alone_, file, options_);
    for (; !positions_.empty(); ++table_) {
      const std::optional<TextHeader> header = reader.next_header();
      if (!header) return;
      read_table(reader, *header);
      if (!positions_.empty()) leave_table(reader, *header, file, options_);
    }
  }

  void read_table(BlockReader& reader, const TextHeader& header) {
    const BatchSink take = start_table(header);
    RowSplitter splitter(header, options_);
    std::string_view text;
    std::int64_t line = 0;
    while (const std::optional<std::int64_t> wanted = wanted_line()) {
      text = skip_lines(text, line, *wanted);
      if (text.empty()) {
        heed_stop();
        const auto block = reader.next_block(options_.block_bytes, std::nullopt);
        if (!block) refuse_changed(header.input);
        text = block->text;
        line = block->first_line;
        continue;
      }
      splitter.split(alone_, {text.substr(0, record_length(text, header.dialect)), 0, line}, take);
      if (wanted_line() == wanted) refuse_changed(header.input);
    }
  }

  void read_memory() {
    if (origin_.input.columns.empty()) return;
    const auto source = open_memory_source(alone_, origin_.input.columns, options_);
    const std::optional<Header> header = source->next_table();
    if (!header) return;
    const BatchSink take = start_table(*header);
    while (!positions_.empty() && source->read_round(std::nullopt, take)) heed_stop();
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
  BlockReader reader(alone, file, options);
  while (std::optional<TextHeader> header = reader.next_header()) {
    use(*header);
    leave_table(reader, *header, file, options);
  }
}

}  // namespace leanset::io
