#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "io/source.hpp"
#include "io/text/bytes.hpp"
#include "leanset/data.hpp"
#include "parallel/communicator.hpp"

namespace leanset::io {

/// An input, and how it is to be read.
struct OpenInput {
  /// Each folder is replaced by the files in it, in the order of their names.
  std::vector<FileLocation> files;
  std::vector<InputColumn> columns;
  SourceOptions options;
  std::optional<std::int64_t> head;
  /// On the root: which of the folders' files were passed over.
  Names notes;
  /// The files and folders as they were given.
  Names arguments = {};
};

/// The one place that chooses a file's format. All ranks call it together.
std::unique_ptr<Source> open_file(const Communicator& comm, const FileLocation& file,
                                  const SourceOptions& options);

/// If it `is_read_again`, the root first copies any pipe to a temporary file.
OpenInput open_input(const Communicator& comm, const Input& input, const ReadOptions& options,
                     bool is_read_again);

/// The Heading::path of each file.
std::vector<Names> paths_of(const OpenInput& input);

/// The first header of each source from the `first` on. Pipes are passed over, as reading would use
/// them up.
std::vector<Header> read_later_headers(const Communicator& comm, const OpenInput& input,
                                       std::size_t first = 1);

/// Of a file, or of the columns in memory.
struct SourceRecord {
  std::string name;
  std::int64_t size = 0;
  std::uint64_t checksum = 0;

  bool operator==(const SourceRecord&) const = default;
};

/// Goes through all the tables of an input, as far as its head. All ranks make every call together.
class InputReader {
 public:
  /// Both must outlive it.
  InputReader(const Communicator& comm, const OpenInput& input)
      : comm_(comm), input_(input), rows_left_(input.head), notes_(input.notes) {}

  /// Null after the last table. The header lasts until the next call.
  Header* next_table();
  /// As Source::read_round.
  std::optional<std::int64_t> read_round(const BatchSink& use);
  /// A guess at this rank's rows of the table.
  std::size_t expected_rows() const;
  /// One for each source that is finished.
  const std::vector<SourceRecord>& records() const { return records_; }
  /// After the last table: whether the head left a row unread. It is false for a stream.
  bool was_cut() const { return was_cut_; }
  /// For users, on what was passed over in the sources that are finished.
  const Names& notes() const { return notes_; }
  /// Adds a note that the current table lacks these features, if its format lets it.
  void note_absent(const Names& features);

 private:
  void add_note(std::string text) { notes_.push_back(std::move(text)); }
  bool has_rows_past_head();
  bool open_next_source();

  const Communicator& comm_;
  const OpenInput& input_;
  std::optional<std::int64_t> rows_left_;
  Names notes_;
  std::unique_ptr<Source> source_;
  std::optional<Header> header_;
  SourceRecord record_;
  std::vector<SourceRecord> records_;
  bool was_cut_ = false;
};

}  // namespace leanset::io
