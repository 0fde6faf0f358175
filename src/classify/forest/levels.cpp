#include "classify/forest/levels.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "bins/mdl.hpp"
#include "classify/cells.hpp"
#include "classify/set_bits.hpp"
#include "parallel/host_memory.hpp"

namespace leanset::forest {
namespace {

constexpr std::size_t most_levels = std::size_t{std::numeric_limits<Level>::max()} + 1;

/// Quantises one feature after another. Its tables by code are touched only at the sample's values,
/// so a small sample costs little however long the dictionaries are.
class Quantiser {
 public:
  explicit Quantiser(const RowsByClass& sample) : sample_(sample) {}

  /// Writes an axis's levels and places, and the level of each of the sample's rows.
  void quantise(const Column& column, Axis::Extent* levels, double* places, Level* cells) {
    find_values(column);
    if (column.is_numeric()) {
      places[missing_code] = place_missing_cells(column);
    } else {
      std::ranges::sort(values_, {}, [&](Code code) { return std::pair(weights_[code], code); });
      for (std::size_t i = 0; i < values_.size(); ++i) places[values_[i]] = i + 1.0;
    }

    const std::size_t count = std::min(values_.size(), most_levels);
    for (std::size_t level = 0, first = 0; level < count; ++level) {
      const std::size_t end = values_.size() * (level + 1) / count;
      levels[level] = {values_[first], values_[end - 1]};
      for (; first < end; ++first) {
        level_of_code_[values_[first]] = static_cast<Level>(level);
        weights_[values_[first]] = 0;
      }
    }
    column.codes.visit([&](auto codes) {
      for (const Row row : sample_.rows) *cells++ = level_of_code_[codes[row]];
    });
  }

 private:
  void find_values(const Column& column) {
    weights_.resize(std::max(weights_.size(), column.dictionary_size()));
    level_of_code_.resize(weights_.size());
    std::vector<std::uint64_t> found(column.dictionary_size() / 64 + 1);
    column.codes.visit([&, rows = std::span(sample_.rows)](auto codes) {
      for (std::size_t i = 0; i < rows.size(); ++i) {
        const Code code = codes[rows[i]];
        weights_[code] += sample_.weights[i];
        found[code / 64] |= std::uint64_t{1} << code % 64;
      }
    });
    values_.clear();
    for_each_set_bit(found, [&](Code code) { values_.push_back(code); });
  }

  /// Moves the missing code to just after the lower weighted median, and returns its place. A level
  /// of their own lets a tree learn from the fact that cells are missing.
  double place_missing_cells(const Column& column) {
    const bool has_missing = weights_[missing_code] > 0;
    auto median = values_.begin() + (has_missing ? 1 : 0);
    if (median == values_.end()) return 0;
    Weight total = 0;
    for (auto value = median; value != values_.end(); ++value) total += weights_[*value];
    Weight so_far = weights_[*median];
    while (so_far < total - so_far) so_far += weights_[*++median];
    const double middle = column.numbers[*median];
    if (!has_missing) return middle;
    const auto next = median + 1;
    std::rotate(values_.begin(), values_.begin() + 1, next);
    return std::midpoint(
        middle, next != values_.end() ? column.numbers[*next] : std::numeric_limits<double>::max());
  }

  const RowsByClass& sample_;
  /// The codes that the sample has.
  std::vector<Code> values_;
  /// By code. All zero between features.
  std::vector<Weight> weights_;
  std::vector<Level> level_of_code_;
};

/// An array for each feature, in one allocation that a host's ranks share.
template <class T>
class FeatureArrays {
 public:
  FeatureArrays(const Communicator& comm, const Table& table, auto length_of) {
    for (const Column& column : table.features) {
      starts_.push_back(starts_.back() + length_of(column));
    }
    memory_ = allocate_on_host(comm, starts_.back() * sizeof(T)).memory;
  }
  T* start(std::size_t feature) const {
    return reinterpret_cast<T*>(memory_.get()) + starts_[feature];
  }
  Array<T> array(std::size_t feature) const {
    return {memory_, {start(feature), start(feature + 1)}};
  }

 private:
  std::vector<std::size_t> starts_{0};
  std::shared_ptr<std::byte> memory_;
};

}  // namespace

double Axis::between(std::size_t lower, std::size_t higher) const {
  const auto place = [&](Code code) { return code < places.size() ? places[code] : numbers[code]; };
  return cut_between(place(levels[lower].high), place(levels[higher].low));
}

void Axis::locate(const Column& column, std::span<const Row> rows, double* out) const {
  if (column.is_numeric()) {
    for_each_number(column, rows,
                    [out, missing = places[missing_code]](std::size_t i, double value) {
                      out[i] = std::isnan(value) ? missing : value;
                    });
    return;
  }
  column.codes.visit([&](auto codes) {
    for (const Row row : rows) *out++ = codes[row] < places.size() ? places[codes[row]] : 0;
  });
}

Levels make_levels(const Communicator& comm, const Table& table, const RowsByClass& sample) {
  const std::size_t rows = sample.rows.size();
  const std::size_t features = table.features.size();
  const FeatureArrays<Axis::Extent> extents(comm, table, [&](const Column& column) {
    return std::min({column.dictionary_size(), rows, most_levels});
  });
  const FeatureArrays<double> places(comm, table, [](const Column& column) {
    return column.is_numeric() ? 1 : column.dictionary_size();
  });

  Levels levels;
  Quantiser quantiser(sample);
  levels.cells = fill_on_host<Level>(comm, rows * features, [&](std::span<Level> cells) {
    fill_by_columns(cells.data(), rows, features, part_on_host(comm, features),
                    [&](std::size_t feature, Level* column) {
                      quantiser.quantise(table.features[feature], extents.start(feature),
                                         places.start(feature), column);
                    });
  });
  for (std::size_t feature = 0; feature < features; ++feature) {
    levels.axes.push_back(
        {table.features[feature].numbers, extents.array(feature), places.array(feature)});
  }
  return levels;
}

}  // namespace leanset::forest
