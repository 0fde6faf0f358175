#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/source.hpp"
#include "io/text/bytes.hpp"
#include "io/text/header.hpp"
#include "parallel/communicator.hpp"

namespace leanset::io {

/// Whole records, followed by `text_padding`.
struct TextBlock {
  std::string_view text;
  /// Where it starts in the input's text, after any decompression.
  std::uint64_t offset = 0;
  std::int64_t first_line = 1;
};

/// Throws unless all ranks see the same bytes. They call it together.
void require_same_contents(const Communicator& comm, const File& file);

/// Hands the text under one path to the ranks in rounds: a block each, in rank order. The ranks
/// read a plain file's byte ranges themselves. Anything else is read once, by the root, and
/// scattered. All ranks make every call together.
class BlockReader {
 public:
  BlockReader(const Communicator& comm, const FileLocation& location, const SourceOptions& options);

  /// Starts on the next table: a zip or tar file may hold several.
  std::optional<TextHeader> next_header();
  /// This rank's block of about `bytes`, which may be empty; nothing after the table's last round.
  /// If `most_records` is given, in every call, the round has no more than that.
  std::optional<TextBlock> next_block(std::size_t bytes, std::optional<std::int64_t> most_records);
  /// As Source::has_more_rows.
  bool has_more_rows();

  /// In bytes: of a file on disk, or else of the text that has been handed out.
  std::int64_t size() const;
  /// A guess at how many more rows there are in all, for reserving memory.
  std::size_t expected_rows() const { return expected_rows_; }
  /// Of all that came before the table's first row.
  std::uint64_t header_checksum() const { return header_checksum_; }
  /// As ByteSource::passed_over.
  Names passed_over() const;
  /// Where a second reader would find the same text, if that can be read twice.
  const FileLocation* second_reading() const { return is_rereadable_ ? &location_ : nullptr; }

 private:
  struct Part {
    std::uint64_t begin = 0;
    std::uint64_t end = 0;
    std::int64_t lines = 0;
  };

  std::span<char> room(std::size_t bytes);
  std::string_view waiting() const { return {buffer_.data() + taken_, filled_ - taken_}; }
  std::string_view waiting_lines() const;
  bool is_alone_on_pipe() const { return !file_ && comm_.size() == 1; }
  void read_more(std::size_t wanted);
  TextHeader read_start();
  bool find_another_row();
  Part read_range(std::uint64_t from, std::uint64_t to);
  std::optional<TextBlock> next_range(std::size_t bytes);
  std::vector<Part> cut_parts(std::size_t bytes, std::optional<std::int64_t> most_records);
  std::optional<TextBlock> next_scattered(std::size_t bytes,
                                          std::optional<std::int64_t> most_records);
  TextBlock take_round(std::span<const Part> parts, std::string_view text);
  [[noreturn]] void refuse_endless_record() const;

  const Communicator& comm_;
  FileLocation location_;
  Names missing_;
  Names known_columns_;
  /// On the root alone.
  std::unique_ptr<ByteSource> source_;
  /// On every rank, if the path is a file on disk.
  std::unique_ptr<File> file_;
  bool is_plain_ = false;
  bool is_rereadable_ = false;
  bool started_ = false;
  bool source_ended_ = false;

  std::string input_;
  Dialect dialect_;
  /// A wide table needs larger blocks, to have enough rows of each column at a time.
  std::size_t widening_ = 1;
  std::uint64_t offset_ = 0;
  std::int64_t line_ = 1;
  std::uint64_t earlier_bytes_ = 0;
  std::size_t expected_rows_ = 0;
  std::uint64_t header_checksum_ = 0;

  std::vector<char> buffer_;
  std::size_t taken_ = 0;
  std::size_t filled_ = 0;
};

}  // namespace leanset::io
