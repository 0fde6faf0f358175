#include "export/write.hpp"

#include <algorithm>
#include <fstream>
#include <optional>
#include <utility>

#include "base/joined.hpp"
#include "export/export_header.hpp"
#include "export/row_text.hpp"
#include "export/text_file.hpp"
#include "leanset/error.hpp"

namespace leanset {
namespace {

/// The root holds the text of this many cells at a time.
constexpr std::uint64_t window_cells = 1 << 21;

/// Consecutive rows of the whole table, as a stretch of one rank's text.
struct Passage {
  std::uint64_t first_row;
  int rank;
  std::size_t offset;
  std::size_t length;
};

std::vector<Passage> in_row_order(const std::vector<std::vector<Passage>>& by_rank) {
  std::vector<Passage> passages = joined(by_rank);
  std::ranges::sort(passages, {}, &Passage::first_row);
  return passages;
}

}  // namespace

/// Puts the header before the lines. An ARFF header lists values that only the last piece may
/// bring, so its lines wait in a second temporary file.
class TableWriter::Destination {
 public:
  Destination(const std::string& path, const WriteOptions& options)
      : options_(options), sink_(path, options.overwrite) {
    if (ending_of(path).format == ExportFormat::arff) arff_lines_.emplace(path, options.overwrite);
  }

  void begin_piece(const Table& piece) {
    if (arff_lines_) {
      arff_header_.add(piece);
    } else if (!std::exchange(begun_, true)) {
      sink_.write(csv_header(piece, options_));
    }
  }

  void write(std::string_view lines) {
    arff_lines_ ? arff_lines_->write(lines) : sink_.write(lines);
  }

  void finish() {
    if (arff_lines_) {
      sink_.write(arff_header_.text(options_));
      std::ifstream lines(arff_lines_->temporary_path(), std::ios::binary);
      std::string block(1 << 20, '\0');
      while (lines) {
        lines.read(block.data(), std::ssize(block));
        sink_.write(std::string_view(block).substr(0, lines.gcount()));
      }
      if (!lines.eof()) throw Error("cannot read back " + arff_lines_->temporary_path());
    }
    sink_.commit();
  }

 private:
  const WriteOptions& options_;
  TextFile sink_;
  bool begun_ = false;
  ArffHeader arff_header_;
  std::optional<OutputFile> arff_lines_;
};

void check_export(const std::string& path, bool overwrite) {
  if (ending_of(path).is_parquet) io::parquet_plugin(path);
  if (path != "-") check_output(path, overwrite);
}

TableWriter::TableWriter(const Communicator& comm, const std::string& path,
                         const WriteOptions& options)
    : comm_(comm), path_(path), options_(options) {
  if (comm.is_root()) destination_ = std::make_unique<Destination>(path, options_);
  comm.barrier();
}

TableWriter::~TableWriter() = default;

void TableWriter::write(const Shard& shard) {
  const Table& table = shard.table;
  if (destination_) destination_->begin_piece(table);
  RowText row_text(table, ending_of(path_).format, options_);
  const auto all_rows = static_cast<std::uint64_t>(comm_.sum(std::ssize(table.labels)));
  const std::uint64_t window = window_cells / (table.features.size() + 1) + 1;

  std::vector<char> text;
  auto run = shard.runs.begin();
  std::size_t row = 0;
  for (std::uint64_t start = 0; start < all_rows; start += window) {
    text.clear();
    std::vector<Passage> passages;
    for (; run != shard.runs.end() && run->first < start + window; ++run) {
      const std::uint64_t first = std::max(run->first, start);
      const std::uint64_t end = std::clamp(run->end(), first, start + window);
      const std::size_t offset = text.size();
      row_text.append(row, end - first, text);
      row += end - first;
      passages.push_back({first, comm_.rank(), offset, text.size() - offset});
      if (end < run->end()) break;
    }
    auto texts = comm_.gather(std::span(text).first(comm_.is_root() ? 0 : text.size()));
    for (const Passage& passage : in_row_order(comm_.gather(passages))) {
      const std::vector<char>& source = passage.rank == 0 ? text : texts[passage.rank];
      destination_->write({source.data() + passage.offset, passage.length});
    }
  }
}

void TableWriter::write(const Table& table) {
  write(in_rank_order(comm_, table));
}

void TableWriter::finish() {
  // A rank that has failed must keep the file from appearing.
  comm_.barrier();
  if (destination_) destination_->finish();
  destination_.reset();
  comm_.barrier();
}

void write_table(const Communicator& comm, const Shard& shard, const std::string& path,
                 const WriteOptions& options) {
  TableWriter writer(comm, path, options);
  writer.write(shard);
  writer.finish();
}

}  // namespace leanset
