// The parsers of single cells: dates and times, addresses, and numbers in all their forms.

#include <cmath>
#include <cstdint>
#include <cstdlib>

#include "base/number_text.hpp"
#include "base/time_text.hpp"
#include "io/coding/notation.hpp"
#include "roles/by_value.hpp"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  using namespace leanset;
  const std::string_view text(reinterpret_cast<const char*>(bytes), size);
  if (const std::optional<Moment> moment = parse_moment(text)) {
    if (!std::isfinite(moment->day_first.value_or(moment->month_first.value_or(NAN)))) std::abort();
  }
  roles::is_address(text);
  is_grouped_number(text);
  is_formatted_number(text);
  const io::Dialect semicolons{.separator = ';'};
  io::is_missing_time(text, text, semicolons);
  // A number that has one reading reads back from its own text.
  if (const std::optional<io::CellNumber> number = io::Notation().read(text, semicolons)) {
    if (!std::isnan(number->value) &&
        parse_cell_number(number_text(number->value)) != number->value)
      std::abort();
  }
  return 0;
}
