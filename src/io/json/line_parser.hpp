#pragma once

#include <fmt/format.h>
#include <simdjson.h>

#include <cstdint>
#include <string>
#include <string_view>

#include "base/option_name.hpp"
#include "io/json/keys.hpp"
#include "io/limits.hpp"
#include "io/text/header.hpp"
#include "io/text/records.hpp"
#include "io/text/scan.hpp"

namespace leanset::io {

/// Goes through the fields of JSON lines with simdjson's On-Demand parser, which finds the values
/// and leaves them as text. So a number is parsed only if its column is used, and only once.
class JsonLineParser {
 public:
  static_assert(text_padding >= simdjson::SIMDJSON_PADDING);

  explicit JsonLineParser(const TextHeader& header) : header_(header) {}

  const JsonKeys& keys() const { return keys_; }
  std::int64_t line() const { return line_; }
  [[noreturn]] void refuse(std::string_view cause) const { header_.refuse(line_, cause); }

  /// Gives `use` each line that is not blank, without its end, for as long as it returns true.
  void for_each_line(std::string_view text, std::int64_t first_line, auto use) {
    line_ = first_line;
    for (std::size_t at = 0, end = 0; at < text.size(); at = end, ++line_) {
      end = next_line(text, at);
      const std::string_view record = trim(without_byte_order_mark(text.substr(at, end - at)));
      // DOS ends a file with Ctrl-Z.
      if (!record.empty() && record != "\x1a" && !use(record)) return;
    }
  }

  /// Calls `use(key, token)` for each field, and for an object before the fields in it. The token
  /// is the value as it is written, with any blanks after it, but only the brace of an object.
  /// Returns false if the line is an event that is no row.
  bool parse(std::string_view record, auto use) {
    if (record.size() > longest_record) {
      refuse(fmt::format("the line is longer than the limit of {} MiB", longest_record >> 20));
    }
    if (keys_.size() > most_columns) {
      refuse(fmt::format("the lines have more keys than the limit of {}", most_columns));
    }
    try {
      simdjson::ondemand::document document =
          parser_.iterate(record.data(), record.size(), record.size() + text_padding);
      if (header_.is_event_log) {
        const bool is_row = is_flow(document.get_object());
        if (!is_row) return false;
        document.rewind();
      }
      end_ = record.data() + record.size();
      parse_object(document.get_object(), JsonKeys::root, 1, use);
      if (document.current_location().error() == simdjson::OUT_OF_BOUNDS) return true;
    } catch (const simdjson::simdjson_error& error) {
      if (error.error() == simdjson::UTF8_ERROR) {
        refuse(fmt::format("the line is not UTF-8; give {}", option_name("encoding")));
      }
    }
    refuse("the line is not one whole JSON object");
  }

 private:
  static constexpr int deepest = 32;

  static bool is_flow(simdjson::ondemand::object event) {
    for (simdjson::ondemand::field field : event) {
      if (field.key() == "event_type") return trim(field.value().raw_json_token()) == "\"flow\"";
    }
    return true;
  }

  // Returns the last key. No value's address is passed on: it would then be put together in
  // memory, and reading it back stalls the processor for longer than all the rest takes.
  JsonKeys::Id parse_object(simdjson::ondemand::object object, JsonKeys::Id parent, int depth,
                            auto& use) {
    if (depth > deepest) refuse(fmt::format("objects are nested more than {} deep", deepest));
    JsonKeys::Id key = parent;
    for (simdjson::ondemand::field field : object) {
      key = keys_.find(key, parent, {field.key().raw(), end_});
      std::string_view token = field.value().raw_json_token();
      if (token.data() >= end_) throw simdjson::simdjson_error(simdjson::TAPE_ERROR);
      if (token.front() == '[') token = field.value().get_array().value().raw_json();
      use(key, token);
      if (token.front() == '{') key = parse_object(field.value().get_object(), key, depth + 1, use);
    }
    return key;
  }

  const TextHeader& header_;
  simdjson::ondemand::parser parser_;
  JsonKeys keys_;
  std::int64_t line_ = 1;
  const char* end_ = nullptr;
};

}  // namespace leanset::io
