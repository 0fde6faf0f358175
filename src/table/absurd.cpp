#include "table/absurd.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "base/count_text.hpp"
#include "base/text.hpp"

namespace leanset {
namespace {

/// Just under 2^63, so that the largest signed counter is past it however it was rounded.
constexpr double counter_end = 9e18;
/// The factor above the upper quartile, as a power of two.
constexpr int quartile_margin = 30;

double largest_magnitude(const Column& column) {
  return column.numbers.size() < 2 ? 0 : std::max(-column.numbers[1], column.numbers.span().back());
}

/// The least power of two, from 2, that three quarters of the magnitudes are below.
int upper_quartile_exponent(const Communicator& comm, const Column& column) {
  std::vector<std::int64_t> rows(std::numeric_limits<double>::max_exponent + 1);
  std::vector<std::uint16_t> exponents(column.numbers.size());
  for (Code code = 1; code < exponents.size(); ++code) {
    exponents[code] = 1 + std::ilogb(std::max(1.0, std::abs(column.numbers[code])));
  }
  column.codes.visit([&](auto codes) {
    for (const auto code : codes) ++rows[exponents[code]];
  });
  rows[0] = 0;  // The missing cells.
  comm.sum_each(rows);
  std::partial_sum(rows.begin(), rows.end(), rows.begin());
  return std::ranges::lower_bound(rows, rows.back() - rows.back() / 4) - rows.begin();
}

}  // namespace

std::vector<double> find_absurd_limits(const Communicator& comm, const Table& table) {
  // Most columns are too small for their quartile to matter.
  std::vector<std::int64_t> is_large;
  is_large.reserve(table.features.size());
  for (const Column& column : table.features) {
    is_large.push_back(std::ldexp(largest_magnitude(column), quartile_margin + 1) > counter_end);
  }
  comm.sum_each(is_large);
  std::vector<double> limits(is_large.size(), counter_end);
  for (std::size_t feature = 0; feature < limits.size(); ++feature) {
    if (is_large[feature] == 0) continue;
    const int quartile = upper_quartile_exponent(comm, table.features[feature]);
    limits[feature] = std::max(counter_end, std::ldexp(1.0, quartile + quartile_margin));
  }
  return limits;
}

std::vector<AbsurdCell> remove_absurd_cells(Table& table, std::span<const double> limits) {
  std::vector<AbsurdCell> removed;
  for (std::uint32_t feature = 0; feature < limits.size(); ++feature) {
    Column& column = table.features[feature];
    if (largest_magnitude(column) < limits[feature]) continue;
    std::vector<double> kept{NAN};
    std::vector<Code> new_code(column.numbers.size(), missing_code);
    for (Code code = 1; code < new_code.size(); ++code) {
      if (std::abs(column.numbers[code]) >= limits[feature]) continue;
      new_code[code] = kept.size();
      kept.push_back(column.numbers[code]);
    }
    column.codes.visit([&](auto codes) {
      for (Row row = 0; row < codes.size(); ++row) {
        if (codes[row] == missing_code || new_code[codes[row]] != missing_code) continue;
        removed.push_back({row, feature, column.numbers[codes[row]]});
      }
    });
    column.codes = recode(column.codes, new_code, kept.size());
    column.numbers = std::move(kept);
  }
  return removed;
}

std::string describe_absurd_cells(std::span<const std::string> features,
                                  std::span<const std::int64_t> counts) {
  std::vector<std::string> names;
  for (std::size_t feature = 0; feature < std::min(features.size(), counts.size()); ++feature) {
    if (counts[feature] > 0) names.push_back(features[feature]);
  }
  if (names.empty()) return "";
  const std::int64_t cells = std::reduce(counts.begin(), counts.end());
  return fmt::format("{}, in {}",
                     format_count(cells, "absurdly large cell", "absurdly large cells"),
                     shown_list(names));
}

}  // namespace leanset
