#include "io/origin.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "leanset/error.hpp"

namespace leanset {

const RowOrigin::LineRun& RowOrigin::run_of(std::int64_t source_row) const {
  const auto after = std::ranges::upper_bound(lines, source_row, {}, &LineRun::first_row);
  if (after == lines.begin() || source_row >= after[-1].first_row + after[-1].rows) {
    throw UsageError(fmt::format("no row was read at position {} of the input", source_row));
  }
  return after[-1];
}

std::string RowOrigin::source_of(std::int64_t source_row) const {
  const LineRun& run = run_of(source_row);
  return fmt::format("{}:{}", tables[run.table].input, run.first_line + source_row - run.first_row);
}

}  // namespace leanset
