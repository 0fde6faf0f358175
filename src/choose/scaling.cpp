#include "choose/scaling.hpp"

#include <xxhash.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "base/truth_words.hpp"
#include "classify/cells.hpp"

namespace leanset {
namespace {

constexpr std::size_t axes_of_a_category = 4;
/// No one feature may make a row as far from the others as it likes.
constexpr float most_deviations = 8;

/// About sign(x) log2(1 + |x|). A double's bits are its logarithm, linear between powers of 2.
float signed_logarithm(double value) {
  const auto bits =
      std::bit_cast<std::int64_t>(1 + std::abs(value)) - std::bit_cast<std::int64_t>(1.0);
  return static_cast<float>(std::copysign(static_cast<double>(bits) * 0x1p-52, value));
}

}  // namespace

Scaling::Scaling(const Table& sample) : features_(sample.features.size()) {
  const std::vector<Row> rows = all_rows(sample).rows;
  for (std::size_t feature = 0; feature < features_.size(); ++feature) {
    const Column& column = sample.features[feature];
    width_ += column.is_numeric() ? 1 : axes_of_a_category;
    if (!column.is_numeric()) continue;
    double count = 0;
    double mean = 0;
    double squares = 0;
    for_each_number(column, rows, [&](std::size_t, double value) {
      if (std::isnan(value)) return;
      const double step = signed_logarithm(value) - mean;
      mean += step / ++count;
      squares += step * (signed_logarithm(value) - mean);
    });
    // Where the sample has one value, any other is as unusual as can be.
    const double deviation = std::max(std::sqrt(squares / std::max(count, 1.0)), 1e-12);
    features_[feature] = {static_cast<float>(mean), static_cast<float>(1 / deviation)};
  }
}

float Scaling::place(std::size_t feature, double number) const {
  const Moments moments = features_[feature];
  const float deviations = (signed_logarithm(number) - moments.mean) * moments.inverse_deviation;
  return std::isnan(number) ? 0 : std::clamp(deviations, -most_deviations, most_deviations);
}

ScaledTable::ScaledTable(const Scaling& scaling, const Table& table)
    : scaling_(scaling), features_(table.features), places_(table.features.size()) {
  constexpr std::size_t most_listed_numbers = 1 << 16;
  for (std::size_t feature = 0; feature < places_.size(); ++feature) {
    const Column& column = table.features[feature];
    if (column.numbers.size() > most_listed_numbers) continue;
    std::vector<float>& places = places_[feature];
    for (const double number : column.numbers) places.push_back(scaling.place(feature, number));
    for (const std::string& spelling : column.words) {
      const std::string_view word = with_one_truth_spelling(spelling);
      const std::uint64_t hash = XXH3_64bits(word.data(), word.size());
      for (std::size_t side = 0; side < axes_of_a_category; ++side) {
        places.push_back(static_cast<float>(hash >> 8 * side & 0xff) / 128);
      }
    }
  }
}

std::vector<float> ScaledTable::locate(std::span<const Row> rows) const {
  const std::size_t width = scaling_.width();
  std::vector<float> points(rows.size() * width);
  std::vector<double> numbers;
  float* axis = points.data();
  for (std::size_t feature = 0; feature < places_.size() && !rows.empty(); ++feature) {
    const Column& column = features_[feature];
    const auto copy_places = [&](auto axes) {
      column.codes.visit([=, places = places_[feature].data()](auto codes) {
        for (std::size_t at = 0; at < rows.size(); ++at) {
          std::memcpy(axis + at * width, places + codes[rows[at]] * axes, axes * sizeof(float));
        }
      });
      axis += axes;
    };
    if (places_[feature].empty()) {
      // Fetching is a loop of its own, so that many cache misses are in flight at once.
      numbers.resize(rows.size());
      for_each_number(column, rows, [&](std::size_t at, double number) { numbers[at] = number; });
      for (std::size_t at = 0; at < rows.size(); ++at) {
        axis[at * width] = scaling_.place(feature, numbers[at]);
      }
      ++axis;
    } else if (column.is_numeric()) {
      copy_places(std::integral_constant<std::size_t, 1>());
    } else {
      copy_places(std::integral_constant<std::size_t, axes_of_a_category>());
    }
  }
  return points;
}

}  // namespace leanset
