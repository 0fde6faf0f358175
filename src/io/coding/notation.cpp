#include "io/coding/notation.hpp"

namespace leanset::io {

std::optional<CellNumber> Notation::read(std::string_view text, const Dialect& dialect) {
  const bool is_csv = dialect.format == Format::csv || dialect.format == Format::verbatim;
  if (const std::optional<double> number = parse_cell_number(text)) {
    if (!is_csv || dialect.separator == ',' || text.find('.') == std::string_view::npos) {
      return CellNumber{*number};
    }
    point_among_semicolons |= dialect.separator == ';';
    if (may_group_thousands(without_scale(text))) return CellNumber{*number, DoubtfulMark::point};
    decimal_point = true;
    return CellNumber{*number};
  }
  const std::optional<double> number = is_csv ? parse_cell_number(text, ',') : std::nullopt;
  if (!number) return std::nullopt;
  if (!may_group_thousands(without_scale(text))) {
    decimal_comma = true;
    return CellNumber{*number};
  }
  doubtful_without_semicolons |= dialect.separator != ';';
  return CellNumber{*number, DoubtfulMark::comma};
}

// Semicolons alone suggest a decimal comma, as they are the separator where that is the custom.
bool Notation::may_group(DoubtfulMark mark) const {
  if (mark == DoubtfulMark::comma) {
    return !decimal_comma && (point_among_semicolons || doubtful_without_semicolons);
  }
  return mark == DoubtfulMark::point &&
         (decimal_comma || (point_among_semicolons && !decimal_point));
}

}  // namespace leanset::io
