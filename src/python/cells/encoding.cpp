#include "python/cells/encoding.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "classify/cells.hpp"
#include "classify/scores.hpp"

namespace leanset::python {
namespace {

double mean_of_known(const Column& column, std::span<const Row> rows) {
  double sum = 0;
  std::size_t known = 0;
  for_each_number(column, rows, [&](std::size_t, double number) {
    if (std::isnan(number)) return;
    sum += number;
    ++known;
  });
  return known > 0 ? sum / static_cast<double>(known) : 0;
}

}  // namespace

MatrixEncoding::MatrixEncoding(const ChosenRows& training, bool fills_missing) {
  features_.reserve(training.table.features.size());
  for (const Column& column : training.table.features) {
    if (column.is_numeric()) {
      features_.push_back({width_++, fills_missing ? mean_of_known(column, training.rows) : NAN});
    } else {
      features_.push_back({.columns = place_categories(column, training.rows)});
    }
  }
}

std::vector<std::int32_t> MatrixEncoding::place_categories(const Column& column,
                                                           std::span<const Row> rows) {
  std::vector<std::size_t> counts(column.words.size());
  column.codes.visit([&](auto codes) {
    for (const Row row : rows) ++counts[codes[row]];
  });
  std::vector<Code> seen;
  for (Code code = missing_code + 1; code < counts.size(); ++code) {
    if (counts[code] > 0) seen.push_back(code);
  }
  std::ranges::stable_sort(seen, std::greater(), [&](Code code) { return counts[code]; });
  seen.resize(std::min(seen.size(), most_categories));
  std::ranges::sort(seen);
  std::vector<std::int32_t> columns(counts.size(), no_column);
  for (const Code code : seen) columns[code] = static_cast<std::int32_t>(width_++);
  return columns;
}

void MatrixEncoding::encode(const ChosenRows& chosen, std::span<double> matrix) const {
  // A block stays in the cache while it is filled feature by feature.
  const std::size_t block_rows = std::max<std::size_t>(64, (1 << 15) / (width_ + 1));
  for_each_block(chosen.rows, block_rows, [&](std::size_t first, std::span<const Row> rows) {
    const std::size_t width = width_;
    double* const block = matrix.data() + first * width;
    std::fill_n(block, rows.size() * width, 0.0);
    for (std::size_t at = 0; at < features_.size(); ++at) {
      const Feature& feature = features_[at];
      const Column& column = chosen.table.features[at];
      if (column.is_numeric()) {
        double* const cells = block + feature.column;
        for_each_number(column, rows, [=, fill = feature.if_missing](std::size_t i, double number) {
          cells[i * width] = std::isnan(number) ? fill : number;
        });
        continue;
      }
      column.codes.visit([&](auto codes) {
        for (std::size_t i = 0; i < rows.size(); ++i) {
          const Code code = codes[rows[i]];
          if (code >= feature.columns.size() || feature.columns[code] == no_column) continue;
          block[i * width + feature.columns[code]] = 1;
        }
      });
    }
  });
}

std::size_t widest_encoding(const Table& table) {
  std::size_t width = 0;
  for (const Column& column : table.features) {
    width += std::clamp<std::size_t>(column.words.size(), 1, MatrixEncoding::most_categories);
  }
  return width;
}

}  // namespace leanset::python
