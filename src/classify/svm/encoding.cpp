#include "classify/svm/encoding.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "classify/cells.hpp"
#include "parallel/host_memory.hpp"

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
  // With 1 subtracted, the missing code becomes the largest, and so is never the minimum.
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

  double sum = 0;
  Weight weight = 0;
  for_each_number(column, sample.rows, [&](std::size_t i, double value) {
    if (std::isnan(value)) return;
    sum += static_cast<double>(sample.weights[i]) * scale(value);
    weight += sample.weights[i];
  });
  scale.missing = sum / static_cast<double>(weight);
  return scale;
}

Points Encoding::encode(const Communicator& comm, const Table& table,
                        std::span<const Row> rows) const {
  const Run part = part_on_host(comm, rows.size());
  const auto own = rows.subspan(part.first, part.count);
  Points points{rows.size(), scales_.size(), one_hots_.size(), dense_width_, dimensions_};
  points.dense = fill_on_host<float>(comm, rows.size() * dense_width_, [&](auto out) {
    fill_by_columns(out.data(), rows.size(), dense_width_, part_on_host(comm, dense_width_),
                    [&](std::size_t j, float* column) { encode_dense(table, rows, j, column); });
  });
  points.slots = fill_on_host<std::uint32_t>(comm, rows.size() * one_hots_.size(), [&](auto out) {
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
  const Scale scale = scales_[dimension];
  for_each_number(table.features[scale.feature], rows, [=](std::size_t i, double value) {
    const double scaled = std::isnan(value) ? scale.missing : scale(value);
    out[i] = static_cast<float>(std::clamp(scaled, -farthest, farthest));
  });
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
