#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace leanset {

/// "5000" or "1e6" in rows, "2.5%" or "10x" of `total`: the nearest row, halves up.
/// Throws a UsageError that names `option`.
std::int64_t parse_amount(std::string_view text, std::int64_t total, std::string_view option);

/// Amounts and ranges FIRST:LAST:STEP, in rising order with equal ones merged.
std::vector<std::int64_t> parse_amounts(const std::vector<std::string>& items, std::int64_t total,
                                        std::string_view option);

/// "30%" or "0.3", strictly between 0 and 1.
double parse_share(std::string_view text, std::string_view option);

}  // namespace leanset
