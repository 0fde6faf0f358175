#include <fmt/format.h>

#include <algorithm>

#include "base/names.hpp"
#include "io/text/header.hpp"
#include "io/text/records.hpp"

namespace leanset::io {
namespace {

class Declaration {
 public:
  Declaration(const TextStart& opening, std::size_t position)
      : opening_(opening), position_(position) {}

  /// Adds a column to the header. `text` follows "@attribute".
  void read(std::string_view text, TextHeader& header) const {
    if (text.empty()) refuse("@attribute needs a name and a type");
    const std::size_t name_end = dialect_.opens_quote(text.front()) ? skip_quoted(text, 0, dialect_)
                                                                    : text.find_first_of(" \t{");
    if (name_end == npos) refuse("@attribute needs a name, with its quotes closed, and a type");
    Field field{.name = token_text(text.substr(0, name_end), dialect_)};
    const std::string_view type = trim(text.substr(name_end));
    if (type.starts_with('{')) {
      header.omitted.push_back(read_values(type, field));
    } else {
      field.kind = kind_of(lower_case(type.substr(0, type.find_first_of(" \t[('\""))));
      header.omitted.emplace_back(field.kind == Kind::numeric ? "0" : "?");
    }
    header.fields.push_back(std::move(field));
  }

 private:
  [[noreturn]] void refuse(std::string_view cause) const { opening_.refuse(position_, cause); }

  Kind kind_of(const std::string& type) const {
    if (type == "numeric" || type == "real" || type == "integer") return Kind::numeric;
    if (type == "string") return Kind::text;
    if (type == "date") return Kind::date;
    refuse(fmt::format("the type {} is not numeric, real, integer, string, date or a {{list}}",
                       shown(type)));
  }

  /// Returns the token of the first value.
  std::string read_values(std::string_view list, Field& field) const {
    if (!list.ends_with('}')) refuse("the list of values has no closing }");
    list = trim(list.substr(1, list.size() - 2));
    std::vector<std::string_view> tokens;
    if (find_unquoted(list, ',') == npos) {
      split_at_blanks(list, dialect_, tokens);
    } else if (!split_record(list, dialect_, tokens)) {
      refuse(misplaced_quote);
    }
    field.kind = Kind::nominal;
    for (const std::string_view token : tokens) {
      const std::string text = token_text(token, dialect_);
      if (!trim(token).empty()) field.declared.emplace_back(text.empty() ? empty_value : text);
    }
    std::ranges::sort(field.declared);
    return std::string(tokens.empty() ? "?" : tokens.front());
  }

  const TextStart& opening_;
  std::size_t position_;
  Dialect dialect_{.format = Format::arff};
};

}  // namespace

std::optional<TextHeader> read_arff_header(const TextStart& opening, std::size_t start) {
  TextHeader header;
  header.dialect.format = Format::arff;
  const std::string_view text = opening.text;
  for (std::size_t at = start, end = 0; at < text.size(); at = end) {
    end = next_line(text, at);
    std::string_view line = trim(text.substr(at, end - at));
    line = trim(line.substr(0, find_unquoted(line, '%')));
    // Like Weka, let a list of values go on over several lines.
    if (find_unquoted(line, '{') != npos && !line.ends_with('}')) {
      const std::size_t close = find_unquoted(text.substr(at), '}');
      if (close == npos && !opening.complete) return std::nullopt;
      if (close != npos && text.substr(at, close).find("\n@") == npos) {
        line = trim(text.substr(at, close + 1));
        end = next_line(text, at + close);
      }
    }
    const std::string keyword = lower_case(line.substr(0, line.find_first_of(" \t'\"")));
    if (keyword == "@attribute") {
      Declaration(opening, at).read(trim(line.substr(keyword.size())), header);
    } else if (keyword == "@data") {
      if (header.fields.empty()) opening.refuse(at, "no @attribute comes before @data");
      header.bytes = end;
      return header;
    } else if (!line.empty() && keyword != "@relation") {
      opening.refuse(at, fmt::format("expected @attribute or @data, not {}", shown(line)));
    }
  }
  if (opening.complete) opening.refuse(text.size(), "the ARFF file ends before its @data line");
  return std::nullopt;
}

}  // namespace leanset::io
