#include "io/text/blocks.hpp"

#include <fmt/format.h>
#include <xxhash.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "io/limits.hpp"
#include "io/text/decompress.hpp"
#include "io/text/other_formats.hpp"
#include "io/text/records.hpp"
#include "io/text/scan.hpp"
#include "leanset/error.hpp"

namespace leanset::io {
namespace {

constexpr std::size_t first_read = 1 << 16;

std::uint64_t hash_contents(const File& file) {
  const auto size = static_cast<std::uint64_t>(file.identity().size);
  std::vector<char> piece(1 << 20);
  std::uint64_t hash = 0;
  for (std::uint64_t at = 0; at < size; at += piece.size()) {
    piece.resize(std::min<std::uint64_t>(piece.size(), size - at));
    file.read_at(at, piece);
    hash = XXH3_64bits_withSeed(piece.data(), piece.size(), hash);
  }
  return hash;
}

bool may_hold_json(File& file, const SourceOptions& options) {
  const std::string_view start = trim(without_byte_order_mark(file.peek()));
  return start.empty() || start.starts_with('{') || is_packed(file.peek()) ||
         !options.encoding.empty();
}

}  // namespace

// On a shared file system all ranks see one file. Otherwise one rank reads each copy through.
void require_same_contents(const Communicator& comm, const File& file) {
  const std::vector<File::Identity> seen = comm.all_gather_one(file.identity());
  if (std::ranges::count(seen, seen.front()) == comm.size()) return;
  const bool is_first = std::ranges::find(seen, file.identity()) - seen.begin() == comm.rank();
  const std::vector<std::uint64_t> hashes = comm.all_gather_one(is_first ? hash_contents(file) : 0);
  if (is_first && hashes[comm.rank()] != hashes.front()) {
    throw Error(fmt::format("{} has different contents on rank {} and on rank 0", file.name(),
                            comm.rank()));
  }
  comm.barrier();
}

BlockReader::BlockReader(const Communicator& comm, const FileLocation& location,
                         const SourceOptions& options)
    : comm_(comm),
      location_(location),
      missing_(options.missing),
      known_columns_(options.known_columns) {
  bool on_disk = false;
  if (comm.is_root()) {
    auto file = std::make_unique<File>(location);
    on_disk = file->is_plain_file();
    // JSON lines are read twice, first for their fields.
    if (!on_disk && !location.copy && !options.is_stream && may_hold_json(*file, options)) {
      location_.copy = copy_pipe(*file);
      file = std::make_unique<File>(location_);
    }
    source_ = open_text(std::move(file), options.encoding);
    is_plain_ = source_->is_plain_file();
  }
  const bool has_copy = location_.copy != nullptr;
  const auto facts = comm.all_gather_one(std::array{on_disk, is_plain_, has_copy}).front();
  is_plain_ = facts[1];
  is_rereadable_ = facts[0] || facts[2];
  if (facts[0]) {
    file_ = std::make_unique<File>(location);
    require_same_contents(comm, *file_);
  }
}

std::int64_t BlockReader::size() const {
  return file_ ? file_->identity().size : static_cast<std::int64_t>(earlier_bytes_ + offset_);
}

Names BlockReader::passed_over() const {
  return comm_.all_gather(source_ ? source_->passed_over() : Names()).front();
}

std::span<char> BlockReader::room(std::size_t bytes) {
  if (buffer_.size() < filled_ + bytes + text_padding) {
    buffer_.resize(filled_ + bytes + bytes / 8 + text_padding);
  }
  return {buffer_.data() + filled_, bytes};
}

std::string_view BlockReader::waiting_lines() const {
  return source_ended_ ? waiting() : whole_lines(waiting());
}

// Reads until `wanted` bytes wait. A reader alone on a pipe takes what has come, to pass it on.
void BlockReader::read_more(std::size_t wanted) {
  if (taken_ > 0) std::memmove(buffer_.data(), buffer_.data() + taken_, filled_ - taken_);
  filled_ -= std::exchange(taken_, 0);
  while (filled_ < wanted && !source_ended_) {
    const std::size_t count = source_->read(room(wanted - filled_));
    const bool has_line = std::memchr(buffer_.data() + filled_, '\n', count) != nullptr;
    filled_ += count;
    source_ended_ = count == 0;
    if (is_alone_on_pipe() && has_line && filled_ < 2 * first_read) break;
  }
}

void BlockReader::refuse_endless_record() const {
  refuse_line(input_, line_,
              fmt::format("a quote is not closed, or the line is longer than the limit of {} MiB",
                          longest_record >> 20));
}

TextHeader BlockReader::read_start() {
  while (true) {
    read_more(std::max(first_read, 2 * filled_));
    const TextStart opening{input_, waiting_lines(), source_ended_, missing_, known_columns_};
    refuse_other_format(input_, waiting());
    if (const std::size_t nul = waiting().find('\0'); nul != std::string_view::npos) {
      opening.refuse(nul, not_text());
    }
    if (std::optional<TextHeader> header = read_header(opening)) return std::move(*header);
    if (filled_ - opening.text.size() > longest_record || filled_ > 4 * longest_record) {
      line_ += count_lines(opening.text);
      refuse_endless_record();
    }
  }
}

std::optional<TextHeader> BlockReader::next_header() {
  std::optional<TextHeader> header;
  std::vector<std::string> start;
  taken_ = filled_ = 0;
  line_ = 1;
  if (comm_.is_root() && (!started_ || source_->next_member())) {
    input_ = source_->name();
    source_ended_ = false;
    header = read_start();
    start = {input_, std::string(waiting_lines()), source_->member()};
  }
  started_ = true;
  start = std::move(comm_.all_gather(start).front());
  if (start.empty()) return std::nullopt;

  input_ = start[0];
  const std::size_t length = start[1].size();
  const std::string_view text(start[1].append(text_padding, ' ').data(), length);
  if (!header) header = read_header({input_, text, true, missing_});
  if (!header) return std::nullopt;
  header->member = start[2];
  dialect_ = header->dialect;
  widening_ = std::clamp<std::size_t>(header->fields.size() / 250, 1, 8);
  earlier_bytes_ += std::exchange(offset_, header->bytes);
  line_ += count_lines(text.substr(0, offset_));
  header_checksum_ = XXH3_64bits(text.data(), offset_);
  if (comm_.is_root()) taken_ = offset_;

  constexpr std::size_t usual_compression = 40;
  constexpr std::size_t most_guessed_cells = 1 << 25;
  const std::size_t lines = std::max<std::int64_t>(1, count_lines(text.substr(offset_)));
  const std::size_t row_bytes = std::max(2 * header->fields.size(), (length - offset_) / lines);
  const std::size_t rows = file_ ? size() / row_bytes : 0;
  expected_rows_ = is_plain_ ? rows
                             : std::min(rows * usual_compression,
                                        most_guessed_cells / (1 + header->fields.size()));
  return header;
}

std::optional<TextBlock> BlockReader::next_block(std::size_t bytes,
                                                 std::optional<std::int64_t> most_records) {
  bytes *= widening_;
  return is_plain_ && !most_records ? next_range(bytes) : next_scattered(bytes, most_records);
}

bool BlockReader::find_another_row() {
  const std::string filling = std::string(" \t\r\n\"\x1a") + dialect_.separator;
  const char comment = dialect_.format == Format::arff ? '%' : '#';
  for (bool in_comment = false;; taken_ = filled_) {
    if (waiting().empty()) read_more(1 << 12);
    if (waiting().empty()) return source_->next_member();
    for (const char letter : waiting()) {
      in_comment = letter == comment || (in_comment && letter != '\n' && letter != '\r');
      if (!in_comment && filling.find(letter) == std::string::npos) return true;
    }
  }
}

bool BlockReader::has_more_rows() {
  bool found = false;
  try {
    found = comm_.is_root() && find_another_row();
  } catch (const Error&) {
    // Something is there, and its damage is no fault in the rows that were asked for.
    found = true;
  }
  return comm_.sum(found) > 0;
}

// Moves on by the parts that join up, and gives this rank its `text` if its part is one of them.
TextBlock BlockReader::take_round(std::span<const Part> parts, std::string_view text) {
  TextBlock block;
  for (int rank = 0; rank < comm_.size(); ++rank) {
    const Part& part = parts[rank];
    if (part.begin == part.end) continue;
    if (part.begin != offset_) break;
    if (rank == comm_.rank()) block = {text, offset_, line_};
    offset_ = part.end;
    line_ += part.lines;
  }
  return block;
}

// The records among the lines that start in [from, to), supposing that the first line starts one.
BlockReader::Part BlockReader::read_range(std::uint64_t from, std::uint64_t to) {
  taken_ = filled_ = 0;
  if (from == to) return {};
  const std::uint64_t base = from == offset_ ? from : from - 1;
  const std::size_t last = to - 1 - base;
  std::size_t end = 0;
  for (std::size_t extra = 1 << 12; end == filled_ && base + filled_ < std::uint64_t(size());
       extra *= 4) {
    if (filled_ > last + longest_record) return {};
    const std::span<char> into =
        room(std::min<std::uint64_t>(last + extra, size() - base) - filled_);
    file_->read_at(base + filled_, into);
    filled_ += into.size();
    end = next_line(waiting(), last);
  }
  taken_ = from == offset_ ? 0 : next_line(waiting(), 0);
  filled_ = end;
  filled_ = taken_ + whole_records(waiting(), waiting().size(), dialect_).size();
  return {base + taken_, base + filled_, count_lines(waiting())};
}

// A range that starts inside quotes does not join the one before it, which stops short of them.
// It is then left to the next round, which starts at a true record.
std::optional<TextBlock> BlockReader::next_range(std::size_t bytes) {
  const std::uint64_t left = size() - offset_;
  if (left == 0) return std::nullopt;
  for (const std::uint64_t start = offset_;; bytes *= 4) {
    const Run range = comm_.part_of(std::min<std::uint64_t>(left, bytes * comm_.size()));
    const bool alone = bytes >= 4 * left || bytes > longest_record;
    const Part mine = !alone ? read_range(start + range.first, start + range.end())
                      : comm_.is_root()
                          ? read_range(start, start + std::min<std::uint64_t>(left, longest_record))
                          : Part{};
    const TextBlock block = take_round(comm_.all_gather_one(mine), waiting());
    if (offset_ > start) return block;
    if (alone) refuse_endless_record();
  }
}

std::vector<BlockReader::Part> BlockReader::cut_parts(std::size_t bytes,
                                                      std::optional<std::int64_t> most_records) {
  // A pipe may pause for long, so the lines that have come go out before it is read again.
  const bool has_enough = is_alone_on_pipe() && !waiting_lines().empty();
  for (std::size_t wanted = has_enough ? 0 : bytes * comm_.size();; wanted = 2 * filled_ + 1) {
    read_more(wanted);
    if (filled_ == 0 && source_ended_) return {};
    std::string_view lines = waiting_lines();
    if (most_records && *most_records <= count_lines(lines)) {
      lines = first_records(lines, *most_records, dialect_);
    }
    const std::size_t share = std::min(bytes, lines.size() / comm_.size() + 1);
    std::vector<Part> parts;
    std::size_t at = 0;
    for (int rank = 0; rank < comm_.size(); ++rank) {
      const std::string_view text = whole_records(lines.substr(at), share, dialect_);
      parts.push_back({offset_ + at, offset_ + at + text.size(), count_lines(text)});
      at += text.size();
    }
    if (at > 0) return parts;
    if (source_ended_ || filled_ > longest_record) refuse_endless_record();
  }
}

std::optional<TextBlock> BlockReader::next_scattered(std::size_t bytes,
                                                     std::optional<std::int64_t> most_records) {
  const std::vector<Part> parts =
      comm_.broadcast(comm_.is_root() ? cut_parts(bytes, most_records) : std::vector<Part>());
  if (parts.empty()) return std::nullopt;
  std::vector<Communicator::Bytes> outgoing(comm_.size());
  if (comm_.is_root()) {
    for (int rank = 1; rank < comm_.size(); ++rank) {
      outgoing[rank] = std::as_bytes(std::span(buffer_).subspan(
          parts[rank].begin - offset_, parts[rank].end - parts[rank].begin));
    }
    taken_ = parts.back().end - offset_;
  }
  comm_.exchange(outgoing, [&](int, std::size_t length) {
    return reinterpret_cast<std::byte*>(length > 0 ? room(length).data() : nullptr);
  });
  const Part& mine = parts[comm_.rank()];
  return take_round(parts, {buffer_.data(), mine.end - mine.begin});
}

}  // namespace leanset::io
