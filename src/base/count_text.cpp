#include "base/count_text.hpp"

#include <fmt/format.h>

namespace leanset {

std::string format_count(std::int64_t count) {
  return count < 0 ? "-" + fmt::format("{}", fmt::group_digits(-static_cast<std::uint64_t>(count)))
                   : fmt::format("{}", fmt::group_digits(count));
}

std::string format_count(std::int64_t count, std::string_view one, std::string_view many) {
  return fmt::format("{} {}", format_count(count), count == 1 ? one : many);
}

}  // namespace leanset
