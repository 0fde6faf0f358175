#include <fmt/format.h>
#include <utf8.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "archive/file.hpp"
#include "archive/format.hpp"
#include "archive/text_buffer.hpp"

namespace leanset {
namespace {

std::string json_text(std::int64_t number) {
  return fmt::to_string(number);
}

std::string json_text(double number) {
  if (!std::isfinite(number)) return "null";
  const std::string text = fmt::to_string(number);
  // Without a point, a reader would take it for an integer.
  return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

/// In ASCII, so that no control character of any range reaches a terminal.
std::string json_text(const std::string& text) {
  constexpr std::u16string_view special = u"\"\\\b\f\n\r\t";
  constexpr std::string_view escaped_as = R"("\bfnrt)";
  std::string json = "\"";
  for (const char16_t letter : utf8::utf8to16(utf8::replace_invalid(text))) {
    if (const std::size_t at = special.find(letter); at != std::u16string_view::npos) {
      json += {'\\', escaped_as[at]};
    } else if (letter < ' ' || letter > '~') {
      json += fmt::format("\\u{:04x}", static_cast<unsigned>(letter));
    } else {
      json += static_cast<char>(letter);
    }
  }
  return json + '"';
}

/// Nested lists of this shape. `write_next()` writes each value in turn.
void write_lists(std::span<const std::size_t> shape, const std::function<void()>& write_next,
                 TextBuffer& out) {
  if (shape.empty()) return write_next();
  out.add("[");
  for (std::size_t at = 0; at < shape.front(); ++at) {
    if (at > 0) out.add(",");
    write_lists(shape.subspan(1), write_next, out);
  }
  out.add("]");
}

template <class T>
void write_array(const Grid<T>& grid, TextBuffer& out) {
  std::size_t next = 0;
  write_lists(grid.shape, [&] { out.add(json_text(grid.values[next++])); }, out);
}

/// The zeros of a matrix's row are copied in stretches, as there may be billions.
void write_array(const ConfusionArray& array, TextBuffer& out) {
  const std::size_t classes = array.classes();
  std::string zeros;
  for (std::size_t at = 0; at < classes; ++at) zeros += "0,";
  std::size_t next_row = 0;
  const auto write_row = [&] {
    const auto cells = std::ranges::equal_range(array.matrices[next_row / classes],
                                                next_row % classes, {}, &ConfusionCell::actual);
    ++next_row;
    std::string list = "[";
    std::size_t written = 0;
    for (const ConfusionCell& cell : cells) {
      list.append(zeros, 0, 2 * (cell.predicted - written)).append(json_text(cell.rows)) += ',';
      written = cell.predicted + 1;
    }
    list.append(zeros, 0, 2 * (classes - written)).back() = ']';
    out.add(list);
  };
  write_lists(std::span(array.shape).first(array.shape.size() - 1), write_row, out);
}

/// `first_member` is JSON to put before the group's own members, if it is not empty.
void write_object(const Group& group, const std::string& first_member, TextBuffer& out) {
  out.add("{" + first_member);
  bool is_empty = first_member.empty();
  const auto write_key = [&](const std::string& name) {
    out.add((std::exchange(is_empty, false) ? "" : ",") + json_text(name) + ":");
  };
  for (const Attribute& attribute : group.attributes) {
    write_key(attribute.name);
    std::visit([&](const auto& value) { out.add(json_text(value)); }, attribute.value);
  }
  for (const Dataset& dataset : group.datasets) {
    std::visit(
        [&]<class Values>(const Values& values) {
          if constexpr (!std::is_same_v<Values, Bulk>) {
            write_key(dataset.name);
            write_array(values, out);
          }
        },
        dataset.values);
  }
  for (const Group& inner : group.groups) {
    write_key(inner.name);
    write_object(inner, "", out);
  }
  out.add("}");
}

}  // namespace

void write_json(const Group& root, const TextSink& sink) {
  TextBuffer out(sink);
  write_object(root, fmt::format(R"("{}":{})", format_version_name, format_version), out);
  out.add("\n");
  out.flush();
}

}  // namespace leanset
