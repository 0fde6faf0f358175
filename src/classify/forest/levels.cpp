#include "classify/forest/levels.hpp"

#include <algorithm>
#include <limits>
#include <span>
#include <utility>

#include "bins/mdl.hpp"
#include "classify/set_bits.hpp"
#include "parallel/host_memory.hpp"

namespace leanset::forest {
namespace {

constexpr std::size_t most_levels = std::numeric_limits<Level>::max() - lowest_level + 1;

/// Quantises one feature after another. Its tables by code are touched only at the sample's values,
/// so a small sample costs little however long the dictionaries are.
class Quantiser {
 public:
  explicit Quantiser(const RowsByClass& sample) : sample_(sample) {}

  /// Writes an axis's two arrays, and the level of each of the sample's rows.
  void quantise(const Column& column, double* bounds, Level* levels, Level* cells) {
    find_values(column);
    if (column.is_numeric()) {
      rank_numbers(column, bounds);
      levels[missing_code] = level_of_code_[missing_code];
    } else {
      rank_categories();
      std::fill_n(levels, column.dictionary_size(), lowest_level);
      for (const Code code : values_) levels[code] = level_of_code_[code];
    }
    for (const Code code : values_) weights_[code] = 0;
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

  void rank_categories() {
    std::ranges::sort(values_, {}, [&](Code code) { return std::pair(weights_[code], code); });
    const std::size_t count = std::min(values_.size(), most_levels);
    for (std::size_t i = 0; i < values_.size(); ++i) {
      level_of_code_[values_[i]] = level_at(i * count / values_.size());
    }
  }

  /// Missing cells get a level of their own, which lets a tree learn from the fact that they are
  /// missing. If the sample has none, they go with the lower weighted median.
  void rank_numbers(const Column& column, double* bounds) {
    const std::size_t missing_levels = weights_[missing_code] > 0 ? 1 : 0;
    const auto codes = std::span(values_).subspan(missing_levels);
    const std::size_t count = std::min(codes.size(), most_levels - missing_levels);
    const std::size_t median = weighted_median(codes);
    constexpr double infinity = std::numeric_limits<double>::infinity();
    bounds[0] = infinity;
    level_of_code_[missing_code] = lowest_level;
    for (std::size_t group = 1, first = 0, rank = 0; group <= count; ++group, ++rank) {
      const std::size_t end = count == codes.size() ? group : codes.size() * group / count;
      const bool has_median = first <= median && median < end;
      for (; first < end; ++first) level_of_code_[codes[first]] = level_at(rank);
      const double bound =
          group == count ? infinity
                         : cut_between(column.numbers[codes[end - 1]], column.numbers[codes[end]]);
      bounds[rank] = bound;
      if (!has_median) continue;
      // Two equal bounds leave no number at the level between them.
      rank += missing_levels;
      bounds[rank] = bound;
      level_of_code_[missing_code] = level_at(rank);
    }
  }

  /// Returns the median's position among the codes.
  std::size_t weighted_median(std::span<const Code> codes) const {
    Weight total = 0;
    for (const Code code : codes) total += weights_[code];
    Weight so_far = 0;
    const auto reaches_half = [&](Code code) {
      so_far += weights_[code];
      return so_far >= total - so_far;
    };
    return std::ranges::find_if(codes, reaches_half) - codes.begin();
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

Levels make_levels(const Communicator& comm, const Table& table, const RowsByClass& sample) {
  const std::size_t rows = sample.rows.size();
  const std::size_t features = table.features.size();
  const FeatureArrays<double> bounds(comm, table, [&](const Column& column) {
    return column.is_numeric() ? std::min({column.dictionary_size(), rows, most_levels}) : 0;
  });
  const FeatureArrays<Level> listed(comm, table, [](const Column& column) {
    return column.is_numeric() ? 1 : column.dictionary_size();
  });

  Levels levels;
  levels.by_feature = fill_on_host<Level>(comm, features * rows, [&](std::span<Level> cells) {
    Quantiser quantiser(sample);
    const Run own = part_on_host(comm, features);
    for (std::size_t feature = own.first; feature < own.end(); ++feature) {
      quantiser.quantise(table.features[feature], bounds.start(feature), listed.start(feature),
                         &cells[feature * rows]);
    }
  });
  levels.by_row = fill_on_host<Level>(comm, rows * features, [&](std::span<Level> cells) {
    const Run own = part_on_host(comm, rows);
    for (std::size_t row = own.first; row < own.end(); ++row) {
      for (std::size_t feature = 0; feature < features; ++feature) {
        cells[row * features + feature] = levels.by_feature[feature * rows + row];
      }
    }
  });
  for (std::size_t feature = 0; feature < features; ++feature) {
    levels.axes.push_back({feature, bounds.array(feature), listed.array(feature)});
  }
  return levels;
}

}  // namespace leanset::forest
