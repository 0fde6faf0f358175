// Text becomes batches in one of two ways. Nearly always, a vector scan finds every separator and
// line end, and the tokens stay where they are. A stretch in which that could be wrong, as it has
// comments, quoted separators or sparse rows, is taken record by record, and its tokens are copied.

#include "io/text/rows.hpp"

#include <fmt/format.h>
#include <xxhash.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "base/names.hpp"
#include "io/limits.hpp"
#include "io/text/records.hpp"
#include "io/text/scan.hpp"

namespace leanset::io {
namespace {

Punctuation punctuation_of(const Dialect& dialect) {
  if (dialect.format == Format::arff) return {',', '\'', {'"', '\\', '{', '%'}};
  return {dialect.separator, dialect.format == Format::csv ? '"' : '\0'};
}

// DOS ends a file with Ctrl-Z.
bool is_empty(std::string_view token) {
  return trim(token).empty() || token == "\"\"" || token == "\x1a";
}

// nfdump ends its rows with a line "Summary" and a small table of totals.
bool starts_footer(std::string_view first_cell) {
  const std::string word = lower_case(first_cell.substr(0, first_cell.find_first_of(" :")));
  return word == "summary" || word == "total" || word == "totals";
}

// A spreadsheet may not write the empty cells that end a row of a batch.
std::size_t count_required_cells(const TextHeader& header) {
  std::size_t count = header.fields.size();
  while (header.is_batch && header.fields[count - 1].added != roles::Added::by_pick) --count;
  return count;
}

}  // namespace

RowSplitter::RowSplitter(const TextHeader& header, const SourceOptions& options)
    : header_(header),
      width_(header.fields.size()),
      fewest_cells_(count_required_cells(header)),
      // A spreadsheet may leave rows of empty cells below a batch.
      keeps_empty_rows_(options.keeps_empty_rows && (options.is_stream || !header.is_batch)),
      is_stream_(options.is_stream) {}

void RowSplitter::refuse(std::string_view cause) const {
  if (misfit_) header_.refuse(misfit_->line, misfit_->cause);
  header_.refuse(line_, cause);
}

std::uint64_t RowSplitter::hash_row(std::string_view record, std::uint64_t offset) const {
  return is_stream_ ? 0 : XXH3_64bits_withSeed(record.data(), record.size(), offset);
}

std::int64_t RowSplitter::split(const Communicator& comm, const TextBlock& block,
                                const BatchSink& use) {
  position_ = 0;
  section_ = comm.is_root() ? earlier_section_ : Section::unknown;
  if (is_stream_) has_split_ = false;
  line_ = block.first_line;
  for (std::size_t at = 0; at < block.text.size();) {
    const std::string_view rest = block.text.substr(at);
    // The first batch is coded slowly, and shows how to code the others, so it is kept short.
    const std::size_t column_bytes = std::exchange(has_split_, true) ? 2048 : 256;
    const std::size_t reach = std::max<std::size_t>(1 << 15, column_bytes * width_);
    const std::string_view lines = rest.substr(0, next_line(rest, reach));
    at += split_plain(lines, block.offset + at)
              ? lines.size()
              : split_records(rest, lines.size(), block.offset + at);
    use(batch_);
  }
  settle_section(comm);
  return position_;
}

void RowSplitter::settle_section(const Communicator& comm) {
  const std::vector<Section> ends = comm.all_gather_one(section_);
  for (int rank = 0; rank < comm.size(); ++rank) {
    if (rank == comm.rank() && misfit_ && earlier_section_ != Section::footer) {
      header_.refuse(misfit_->line, misfit_->cause);
    }
    if (ends[rank] != Section::unknown) earlier_section_ = ends[rank];
  }
  misfit_.reset();
}

// For a line that is too short or too long for a row. A footer runs until the next row.
bool RowSplitter::pass_over_footer() {
  if (starts_footer(token_text(tokens_.front(), header_.dialect, scratch_))) {
    section_ = Section::footer;
  }
  if (section_ == Section::unknown && !misfit_) misfit_ = {line_, wrong_width()};
  return section_ != Section::rows;
}

// A row's index is that of its first token, so each column's tokens start one further on.
void RowSplitter::point_columns(const char* text, std::size_t count) {
  starts_.resize(std::max(starts_.size(), count));
  batch_.columns.resize(count);
  for (std::size_t column = 0; column < count; ++column) {
    batch_.columns[column] = TextCells{text, starts_.data() + column};
  }
}

bool RowSplitter::may_be_other_than_row(const TextCells& row) {
  const std::string_view first_token = row[0];
  std::string_view text = trim(first_token);
  if (text.starts_with('"') || text.starts_with('\'')) {
    text = trim(token_text(first_token, header_.dialect, scratch_));
  }
  if (text.starts_with('#') || text.starts_with('\xef')) return true;
  if (!header_.name_cells.empty() && text == trim(header_.name_cells.front())) return true;
  if (!text.empty()) return false;
  for (std::size_t column = width_ - 1; column > 0; --column) {
    if (!is_empty(row[column])) return false;
  }
  return true;
}

// The usual case: every line is a row, and every separator parts two cells. If that turns out
// otherwise, nothing is taken.
bool RowSplitter::split_plain(std::string_view lines, std::uint64_t offset) {
  if (!lines.ends_with('\n') || lines.size() > longest_record) return false;
  starts_.resize(std::max(starts_.size(), 1 + lines.size() + text_padding));
  starts_[0] = 0;
  const CellIndex index = index_cells(lines, punctuation_of(header_.dialect), starts_.data() + 1);
  if (!index.plain) return false;

  const char* const text = lines.data();
  point_columns(text, width_);
  batch_.resize(index.lines);
  const auto ends_line = [&](std::size_t next) { return lines[starts_[next] - 1] == '\n'; };
  std::uint64_t checksum = 0;
  std::size_t first = 0;
  for (std::size_t row = 0; row < index.lines; ++row) {
    const TextCells tokens{text, starts_.data() + first};
    batch_.indices[row] = first;
    batch_.positions[row] = position_ + row;
    batch_.lines[row] = line_ + row;
    std::size_t next = first + width_;
    if (next > index.cells) return false;
    if (!ends_line(next)) {
      // A trailing separator.
      ++next;
      if (!ends_line(next) || !trim(tokens[width_]).empty()) return false;
    }
    if (may_be_other_than_row(tokens)) return false;
    const std::string_view record = lines.substr(starts_[first], starts_[next] - starts_[first]);
    checksum += hash_row(without_line_end(record), offset + starts_[first]);
    first = next;
  }
  // As many rows as lines were found, each ending at a line's end, so none holds another.
  line_ += index.lines;
  position_ += index.lines;
  checksum_ += checksum;
  section_ = Section::rows;
  return true;
}

// Takes the records that start before `reach`, or fewer, and copies their tokens side by side.
std::size_t RowSplitter::split_records(std::string_view rest, std::size_t reach,
                                       std::uint64_t offset) {
  const Format format = header_.dialect.format;
  batch_.resize(0);
  starts_.assign(1, 0);
  std::size_t at = 0;
  while (at < reach && starts_.back() < longest_record) {
    const std::string_view whole = rest.substr(at, record_length(rest.substr(at), header_.dialect));
    const std::string_view record = without_line_end(whole);
    if (whole.empty()) refuse(misplaced_quote);
    if (whole.size() > longest_record) {
      refuse(fmt::format("the line is longer than the limit of {} MiB", longest_record >> 20));
    }
    if (record.find('\0') != npos) refuse(not_text());
    if (format == Format::csv    ? read_csv_row(without_byte_order_mark(record))
        : format == Format::arff ? read_arff_row(record)
                                 : read_zeek_row(without_byte_order_mark(record))) {
      batch_.indices.push_back(starts_.size() - 1);
      batch_.positions.push_back(position_++);
      batch_.lines.push_back(line_);
      for (const std::string_view token : tokens_) {
        const std::size_t end = starts_.back() + token.size() + 1;
        if (copied_.size() < end + text_padding) copied_.resize(2 * end + text_padding);
        token.copy(copied_.data() + starts_.back(), token.size());
        starts_.push_back(end);
      }
      checksum_ += hash_row(record, offset + at);
    }
    line_ += count_lines(whole);
    at += whole.size();
  }
  // An ARFF row ends with a token for its weight.
  point_columns(copied_.data(), width_ + (format == Format::arff ? 1 : 0));
  return at;
}

bool RowSplitter::fit_width() {
  if (tokens_.size() == width_ + 1 && token_text(tokens_.back(), header_.dialect).empty()) {
    tokens_.pop_back();
  }
  if (tokens_.size() >= fewest_cells_ && tokens_.size() < width_) tokens_.resize(width_, "");
  return tokens_.size() == width_;
}

std::string RowSplitter::wrong_width() const {
  return fmt::format("the row has {} cell{}, but the table has {} columns", tokens_.size(),
                     tokens_.size() == 1 ? "" : "s", width_);
}

void RowSplitter::require_width() {
  if (!fit_width()) refuse(wrong_width());
}

bool RowSplitter::repeats_names(std::size_t first_token) {
  if (header_.name_cells.empty() || tokens_.size() < first_token + width_) return false;
  for (std::size_t column = 0; column < width_; ++column) {
    const std::string_view text =
        token_text(tokens_[first_token + column], header_.dialect, scratch_);
    if (trim(text) != trim(header_.name_cells[column])) return false;
  }
  return true;
}

bool RowSplitter::read_csv_row(std::string_view record) {
  const auto pass_over_row = [&] {
    ++position_;
    return false;
  };
  const bool well_formed = split_record(record, header_.dialect, tokens_);
  const bool fits = well_formed && tokens_.size() >= width_ && tokens_.size() <= width_ + 1;
  if (record.starts_with('#') && !fits) return false;
  if (!well_formed) refuse(misplaced_quote);
  if (std::ranges::all_of(tokens_, is_empty)) {
    const bool is_blank_line = tokens_.size() == 1 && record != "\"\"";
    if (!fits || is_blank_line) return false;
    if (!keeps_empty_rows_) return pass_over_row();
  }
  if (repeats_names(0) || (!fit_width() && pass_over_footer())) return pass_over_row();
  require_width();
  section_ = Section::rows;
  return true;
}

bool RowSplitter::read_zeek_row(std::string_view record) {
  if (trim(record).empty()) return false;
  if (record.starts_with('#')) {
    split_zeek_line(record, header_.dialect, tokens_);
    if (tokens_.front() == "#fields" && (tokens_.size() != width_ + 1 || !repeats_names(1))) {
      refuse("the log goes on with other #fields");
    }
    return false;
  }
  split_record(record, header_.dialect, tokens_);
  if (tokens_.size() < width_) split_zeek_line(record, header_.dialect, tokens_);
  require_width();
  return true;
}

bool RowSplitter::read_arff_row(std::string_view record) {
  record = trim(record.substr(0, find_unquoted(record, '%')));
  if (record.empty()) return false;
  std::string_view weight = "1";
  const std::size_t start = record.starts_with('{') ? 1 : 0;
  const std::size_t brace = record.ends_with('}') ? find_unquoted(record.substr(start), '{') : npos;
  if (brace != npos) {
    const std::size_t open = start + brace;
    weight = record.substr(open + 1, record.size() - open - 2);
    record = trim(record.substr(0, open));
    if (record.ends_with(',')) record = trim(record.substr(0, record.size() - 1));
  }
  if (record.starts_with('{')) {
    if (!record.ends_with('}')) refuse("the sparse row has no closing }");
    read_sparse_row(record.substr(1, record.size() - 2));
  } else if (width_ > 1 && find_unquoted(record, ',') == npos) {
    tokens_.clear();
    split_at_blanks(record, header_.dialect, tokens_);
  } else if (!split_record(record, header_.dialect, tokens_)) {
    refuse(misplaced_quote);
  }
  require_width();
  tokens_.push_back(weight);
  return true;
}

void RowSplitter::read_sparse_row(std::string_view pairs) {
  tokens_.clear();
  for (pairs = trim(pairs); !pairs.empty();) {
    const std::string_view pair = pairs.substr(0, find_unquoted(pairs, ','));
    pairs = trim(pairs.substr(std::min(pair.size() + 1, pairs.size())));
    std::size_t column = 0;
    const auto parsed = std::from_chars(pair.data(), pair.data() + pair.size(), column);
    const std::string_view rest = pair.substr(parsed.ptr - pair.data());
    const std::string_view value = trim(rest);
    if (parsed.ec != std::errc() || column < tokens_.size() || column >= width_ || value.empty() ||
        !is_blank(rest.front())) {
      refuse(
          fmt::format("{} is not an index, rising and below {}, and a value", shown(pair), width_));
    }
    if (header_.dialect.opens_quote(value.front()) &&
        skip_quoted(value, 0, header_.dialect) != value.size()) {
      refuse(misplaced_quote);
    }
    while (tokens_.size() < column) tokens_.emplace_back(header_.omitted[tokens_.size()]);
    tokens_.push_back(value);
  }
  while (tokens_.size() < width_) tokens_.emplace_back(header_.omitted[tokens_.size()]);
}

}  // namespace leanset::io
