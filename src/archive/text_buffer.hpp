#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "leanset/report.hpp"

namespace leanset {

/// Gathers short texts, and hands them to a sink in long pieces. The last call must be `flush`.
class TextBuffer {
 public:
  explicit TextBuffer(const TextSink& sink) : sink_(sink) {}

  void add(std::string_view text) {
    text_ += text;
    if (text_.size() >= piece_bytes) flush();
  }
  void flush() {
    sink_(text_);
    text_.clear();
  }

 private:
  static constexpr std::size_t piece_bytes = 1 << 16;

  const TextSink& sink_;
  std::string text_;
};

}  // namespace leanset
