#include "io/text/text_source.hpp"

#include <numeric>

#include "io/json/json_header.hpp"
#include "io/json/json_rows.hpp"
#include "io/text/blocks.hpp"
#include "io/text/members.hpp"
#include "io/text/records.hpp"
#include "io/text/rows.hpp"
#include "io/text/scan.hpp"

namespace leanset::io {
namespace {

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

class TextSource final : public Source {
 public:
  TextSource(const Communicator& comm, const FileLocation& file, const SourceOptions& options)
      : comm_(comm), path_(file.path), options_(options), reader_(comm, file, options) {}

  std::optional<Header> next_table() override {
    if (json_) json_->add_notes(comm_, notes_);
    json_.reset();
    unread_ = {};
    std::optional<TextHeader> header = reader_.next_header();
    if (!header) return std::nullopt;
    header_ = std::move(*header);
    if (header_.omits_missing_cells) {
      complete_json_header(comm_, reader_.second_reading(), options_, header_);
      json_ = std::make_unique<JsonSplitter>(header_, options_);
    } else {
      splitter_ = std::make_unique<RowSplitter>(header_, options_);
    }
    return static_cast<const Header&>(header_);
  }

  std::optional<std::int64_t> read_round(std::optional<std::int64_t> most_rows,
                                         const BatchSink& use) override {
    const std::optional<TextBlock> block = reader_.next_block(options_.block_bytes, most_rows);
    if (!block) return std::nullopt;
    return split(*block, use);
  }

  // It only counts line ends on its way, and splits the one record.
  bool read_towards(std::int64_t line, const BatchSink& use) override {
    unread_.text = skip_lines(unread_.text, unread_.first_line, line);
    if (unread_.text.empty()) {
      const auto block = reader_.next_block(options_.block_bytes, std::nullopt);
      unread_ = block.value_or(TextBlock());
      return block.has_value();
    }
    const std::string_view record =
        unread_.text.substr(0, record_length(unread_.text, header_.dialect));
    split({record, 0, unread_.first_line}, use);
    unread_.text.remove_prefix(record.size());
    unread_.first_line += count_lines(record);
    return !record.empty();
  }

  bool has_more_rows() override { return reader_.has_more_rows(); }

  std::uint64_t checksum() const override {
    const std::vector<std::uint64_t> parts =
        comm_.all_gather_one(json_ ? json_->checksum() : splitter_->checksum());
    return std::reduce(parts.begin(), parts.end(), reader_.header_checksum());
  }

  Names notes() const override {
    Names notes = notes_;
    if (json_) json_->add_notes(comm_, notes);
    const Names members = reader_.passed_over();
    if (!members.empty()) notes.push_back(passed_over_note(path_, members));
    return notes;
  }

  std::size_t expected_rows() const override { return reader_.expected_rows(); }
  std::int64_t size() const override { return reader_.size(); }

 private:
  std::int64_t split(const TextBlock& block, const BatchSink& use) {
    return json_ ? json_->split(block, use) : splitter_->split(comm_, block, use);
  }

  const Communicator& comm_;
  std::string path_;
  SourceOptions options_;
  BlockReader reader_;
  TextHeader header_;
  /// The first serves if it is set.
  std::unique_ptr<JsonSplitter> json_;
  std::unique_ptr<RowSplitter> splitter_;
  /// What `read_towards` has left of a block.
  TextBlock unread_;
  Names notes_;
};

}  // namespace

std::unique_ptr<Source> open_text_source(const Communicator& comm, const FileLocation& file,
                                         const SourceOptions& options) {
  return std::make_unique<TextSource>(comm, file, options);
}

}  // namespace leanset::io
