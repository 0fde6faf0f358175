#include "classify/svm/encoding.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "classify/cells.hpp"
#include "leanset/parallel/node_memory.hpp"

namespace leanset::svm {

Encoding::Encoding(const Table& training, const Sample& sample) {
  for (std::size_t feature = 0; feature < training.features.size(); ++feature) {
    const Column& column = training.features[feature];
    if (column.is_numeric()) {
      scales_.push_back(fit_scale(column, feature, sample));
    } else {
      one_hots_.push_back({feature, std::vector<std::uint32_t>(column.dictionary_size())});
    }
  }
  dimensions_ = dense_width_ = (scales_.size() / dense_lanes + 1) * dense_lanes;

  for (OneHot& one_hot : one_hots_) {
    training.features[one_hot.feature].codes.visit([&](auto codes) {
      for (const Row row : sample.rows) one_hot.slot_of_code[codes[row]] = 1;
    });
    one_hot.slot_of_code[missing_code] = 0;
    for (std::uint32_t& slot : one_hot.slot_of_code) {
      if (slot != 0) slot = dimensions_++;
    }
  }
  for (OneHot& one_hot : one_hots_) std::ranges::replace(one_hot.slot_of_code, 0U, dimensions_);
}

Encoding::Scale Encoding::fit_scale(const Column& column, std::size_t feature,
                                    const Sample& sample) {
  // Less one, the missing code wraps around to the top.
  Code before_lowest = std::numeric_limits<Code>::max();
  Code highest = missing_code;
  column.codes.visit([&](auto codes) {
    for (const Row row : sample.rows) {
      before_lowest = std::min<Code>(before_lowest, codes[row] - 1U);
      highest = std::max<Code>(highest, codes[row]);
    }
  });
  if (highest == missing_code) return {feature};
  const double half_low = column.numbers[before_lowest + 1] / 2;
  Scale scale{feature, half_low, column.numbers[highest] / 2 - half_low};
  if (scale.half_range == 0) return scale;

  std::vector<double> values(sample.rows.size());
  read_numbers(column, sample.rows, values.data());
  double sum = 0;
  Weight weight = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (std::isnan(values[i])) continue;
    sum += static_cast<double>(sample.weights[i]) * scale(values[i]);
    weight += sample.weights[i];
  }
  scale.missing = sum / static_cast<double>(weight);
  return scale;
}

Points Encoding::encode(const Communicator& comm, const Table& table,
                        std::span<const Row> rows) const {
  const Run part = part_on_node(comm, rows.size());
  const auto own = rows.subspan(part.first, part.count);
  Points points{rows.size(), scales_.size(), one_hots_.size(), dense_width_, dimensions_};
  points.dense = fill_on_node<float>(comm, rows.size() * dense_width_, [&](auto out) {
    fill_by_columns(out.data(), rows.size(), dense_width_, part_on_node(comm, dense_width_),
                    [&](std::size_t j, float* column) { encode_dense(table, rows, j, column); });
  });
  points.slots = fill_on_node<std::uint32_t>(comm, rows.size() * one_hots_.size(), [&](auto out) {
    encode_slots(table, own, out.data() + part.first * one_hots_.size());
  });
  return points;
}

void Encoding::encode_dense(const Table& table, std::span<const Row> rows, std::size_t dimension,
                            float* out) const {
  if (dimension >= scales_.size() || scales_[dimension].half_range == 0) {
    std::fill_n(out, rows.size(), dimension == scales_.size() ? 1 : 0);
    return;
  }
  // Test values may lie anywhere, but must fit a float.
  constexpr double farthest = 1e30;
  constexpr std::size_t piece = 1024;
  const Scale scale = scales_[dimension];
  std::array<double, piece> values;
  for (std::size_t first = 0; first < rows.size(); first += piece) {
    const std::size_t count = std::min(piece, rows.size() - first);
    read_numbers(table.features[scale.feature], rows.subspan(first, count), values.data());
    for (std::size_t i = 0; i < count; ++i) values[i] = scale(values[i]);
    for (std::size_t i = 0; i < count; ++i) {
      const double value = std::isnan(values[i]) ? scale.missing : values[i];
      out[first + i] = static_cast<float>(std::clamp(value, -farthest, farthest));
    }
  }
}

void Encoding::encode_slots(const Table& table, std::span<const Row> rows,
                            std::uint32_t* out) const {
  for (std::size_t j = 0; j < one_hots_.size(); ++j) {
    const auto& slot_of_code = one_hots_[j].slot_of_code;
    table.features[one_hots_[j].feature].codes.visit([&](auto codes) {
      for (std::size_t i = 0; i < rows.size(); ++i) {
        const Code code = codes[rows[i]];
        out[i * one_hots_.size() + j] =
            code < slot_of_code.size() ? slot_of_code[code] : dimensions_;
      }
    });
  }
}

}  // namespace leanset::svm
