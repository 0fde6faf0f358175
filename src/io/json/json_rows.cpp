#include "io/json/json_rows.hpp"

#include <fmt/format.h>
#include <xxhash.h>

#include <algorithm>
#include <array>
#include <deque>
#include <set>
#include <unordered_map>

#include "base/joined.hpp"
#include "base/names.hpp"
#include "io/json/line_parser.hpp"

namespace leanset::io {

class JsonSplitter::Rows {
 public:
  Rows(const TextHeader& header, const SourceOptions& options)
      : header_(header),
        is_stream_(options.is_stream),
        parser_(header),
        cells_(header.fields.size()),
        is_filled_(cells_.size()) {
    for (const std::string& name : header.spelt_names) places_.emplace(name, places_.size());
  }

  std::int64_t split(const TextBlock& block, const BatchSink& use) {
    std::uint32_t position = 0;
    // The first batch is coded slowly, and shows how to code the others, so it is kept short.
    std::size_t batch_rows = checksum_ == 0 ? 64 : usual_batch_rows;
    block_has_escapes_ = block.text.find('\\') != npos;
    // simdjson checks only the values that it parses, so it lets a NUL pass in or after a number.
    const bool has_nul = block.text.find('\0') != npos;
    parser_.for_each_line(block.text, block.first_line, [&](std::string_view record) {
      if (has_nul && record.find('\0') != npos) parser_.refuse(not_text());
      const std::uint64_t offset = block.offset + (record.data() - block.text.data());
      if (!is_stream_) checksum_ += XXH3_64bits_withSeed(record.data(), record.size(), offset);
      if (read_cells(record)) {
        add_row(position, record.size());
      } else {
        ++other_events_;
      }
      ++position;
      if (batch_.rows() == batch_rows || end_ > longest_record) {
        pass_on(use);
        batch_rows = usual_batch_rows;
      }
      return true;
    });
    pass_on(use);
    return position;
  }

  std::uint64_t checksum() const { return checksum_; }

  void add_notes(const Communicator& comm, Names& notes) const {
    const auto add = [&](const std::string& text) { notes.push_back(header_.input + ": " + text); };
    if (const std::int64_t events = comm.sum(other_events_); events > 0) {
      add(fmt::format("events passed over for being no flows: {}", events));
    }
    Names late = joined(comm.all_gather(Names(late_fields_.begin(), late_fields_.end())));
    std::ranges::sort(late);
    late.erase(std::unique(late.begin(), late.end()), late.end());
    if (!late.empty()) add("passed over fields that came after the first row: " + shown_list(late));

    std::vector<std::int64_t> filled(is_filled_.begin(), is_filled_.end());
    comm.sum_each(filled);
    Names empty;
    for (std::size_t column = 0; column < filled.size(); ++column) {
      if (filled[column] == 0) empty.push_back(header_.fields[column].name);
    }
    if (is_stream_ && !empty.empty()) add("no row has " + shown_list(empty));
  }

 private:
  static constexpr std::size_t usual_batch_rows = 512;
  static constexpr std::size_t no_column = SIZE_MAX;
  /// Cells are copied in whole steps, which may run past their ends.
  static constexpr std::size_t copy_step = 32;

  bool read_cells(std::string_view record) {
    std::ranges::fill(cells_, std::string_view());
    if (!rewritten_.empty()) rewritten_.clear();
    has_escapes_ = block_has_escapes_ && record.find('\\') != npos;
    return parser_.parse(record, [&](JsonKeys::Id key, std::string_view token) {
      if (key == columns_.size()) columns_.push_back(find_column(parser_.keys().name(key)));
      if (token.front() == '{') return;
      const std::string_view cell = token.front() == '[' ? join(token) : text_of(token);
      if (cell.empty()) return;
      const std::size_t column = columns_[key];
      if (column == no_column) {
        late_fields_.insert(parser_.keys().name(key));
      } else if (cells_[column].empty()) {
        cells_[column] = cell;
      } else if (cells_[column] != cell) {
        parser_.refuse(fmt::format("{} has two values", shown(parser_.keys().name(key))));
      }
    });
  }

  std::size_t find_column(const std::string& name) {
    const auto exact = places_.find(name);
    const std::size_t column = exact != places_.end()
                                   ? exact->second
                                   : find_name(header_.spelt_names, name).value_or(no_column);
    if (column != no_column) is_filled_[column] = true;
    return column;
  }

  /// Of a value that is neither an object nor an array.
  std::string_view text_of(std::string_view token) {
    while (is_blank(token.back())) token.remove_suffix(1);
    if (token.front() == '"' && !has_escapes_) return {token.data() + 1, token.size() - 2};
    return is_digit(token.front()) ? token : text_of_rare(token);
  }

  std::string_view text_of_rare(std::string_view token) {
    if (token.front() == '"') {
      if (token.find('\\') == npos) return token.substr(1, token.size() - 2);
      return rewritten_.emplace_back(unescape_json(token));
    }
    if (token == "true" || token == "false" || token.front() == '-') return token;
    if (token == "null") return {};
    // Python writes these, though JSON has no such numbers.
    if (token == "NaN" || token == "Infinity") return token;
    parser_.refuse(fmt::format("{} is not a JSON value", shown(token)));
  }

  /// With commas between its elements, as in Zeek's tab-separated logs.
  std::string_view join(std::string_view array) {
    array = trim(array);
    std::string text;
    simdjson::ondemand::document elements =
        array_parser_.iterate(array.data(), array.size(), array.size() + text_padding);
    for (simdjson::ondemand::value element : elements.get_array()) {
      const std::string_view token = element.raw_json_token();
      if (token.data() >= array.end()) throw simdjson::simdjson_error(simdjson::TAPE_ERROR);
      const bool is_nested = token.front() == '{' || token.front() == '[';
      text.append(is_nested ? trim(simdjson::to_json_string(element).value()) : text_of(token));
      text += ',';
    }
    if (text.empty()) return rewritten_.emplace_back(empty_value);
    text.pop_back();
    return rewritten_.emplace_back(std::move(text));
  }

  void add_row(std::uint32_t position, std::size_t record_bytes) {
    const std::size_t first = batch_.rows() * cells_.size();
    batch_.indices.push_back(first);
    batch_.positions.push_back(position);
    batch_.lines.push_back(parser_.line());
    // Only an empty array's cell is longer than it is in the line.
    const std::size_t most =
        end_ + record_bytes + cells_.size() * (1 + empty_value.size()) + copy_step + text_padding;
    if (text_.size() < most) text_.resize(2 * most);
    if (starts_.size() <= first + cells_.size()) starts_.resize(2 * (first + cells_.size()) + 1);
    char* const text = text_.data();
    std::uint32_t* start = starts_.data() + first;
    std::uint32_t end = end_;
    const std::size_t padded = rewritten_.empty() ? copy_step : 0;
    for (const std::string_view cell : cells_) {
      if (cell.size() > padded) {
        std::memcpy(text + end, cell.data(), cell.size());
      } else if (!cell.empty()) {
        std::memcpy(text + end, cell.data(), copy_step);
      }
      *++start = end += cell.size() + 1;
    }
    end_ = end;
  }

  void pass_on(const BatchSink& use) {
    if (batch_.rows() == 0) return;
    batch_.columns.resize(cells_.size());
    for (std::size_t column = 0; column < cells_.size(); ++column) {
      batch_.columns[column] = TextCells{text_.data(), starts_.data() + column};
    }
    use(batch_);
    batch_.resize(0);
    end_ = 0;
  }

  const TextHeader& header_;
  bool is_stream_;
  JsonLineParser parser_;
  simdjson::ondemand::parser array_parser_;
  std::unordered_map<std::string_view, std::size_t> places_;
  /// By key.
  std::vector<std::size_t> columns_ = {no_column};

  /// The current line's. They point into it, or into `rewritten_`.
  std::vector<std::string_view> cells_;
  std::deque<std::string> rewritten_;
  bool has_escapes_ = false;
  bool block_has_escapes_ = false;

  ColumnBatch batch_;
  std::string text_;
  std::vector<std::uint32_t> starts_;
  std::uint32_t end_ = 0;

  std::uint64_t checksum_ = 0;
  std::int64_t other_events_ = 0;
  std::vector<bool> is_filled_;
  std::set<std::string> late_fields_;
};

JsonSplitter::JsonSplitter(const TextHeader& header, const SourceOptions& options)
    : rows_(std::make_unique<Rows>(header, options)) {}

JsonSplitter::~JsonSplitter() = default;

std::int64_t JsonSplitter::split(const TextBlock& block, const BatchSink& use) {
  return rows_->split(block, use);
}

std::uint64_t JsonSplitter::checksum() const {
  return rows_->checksum();
}

void JsonSplitter::add_notes(const Communicator& comm, Names& notes) const {
  rows_->add_notes(comm, notes);
}

}  // namespace leanset::io
