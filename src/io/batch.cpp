#include "io/batch.hpp"

#include <cmath>

#include "base/number_text.hpp"

namespace leanset::io {
namespace {

std::string_view as_token(std::string_view token, std::string&) {
  return token;
}

std::string_view as_token(double number, std::string& scratch) {
  return scratch = std::isnan(number) ? "" : number_text(number);
}

std::string_view as_token(std::int64_t number, std::string& scratch) {
  return scratch = std::to_string(number);
}

}  // namespace

std::string_view ColumnBatch::token(std::size_t row, std::size_t column,
                                    std::string& scratch) const {
  return std::visit([&](const auto& cells) { return as_token(cells[indices[row]], scratch); },
                    columns[column]);
}

}  // namespace leanset::io
