// The parsers of single cells: dates and times, addresses and grouped numbers.

#include <cmath>
#include <cstdint>
#include <cstdlib>

#include "base/number_text.hpp"
#include "base/time_text.hpp"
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
  return 0;
}
