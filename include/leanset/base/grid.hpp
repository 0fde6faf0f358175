#pragma once

#include <cstddef>
#include <span>
#include <utility>
#include <vector>

namespace leanset {

/// A dense array of any rank, last index fastest: the shape that results have in an archive.
template <class T>
struct Grid {
  std::vector<std::size_t> shape;
  std::vector<T> values;

  Grid() = default;
  explicit Grid(std::vector<std::size_t> extents, const T& fill = {}) : shape(std::move(extents)) {
    values.assign(stride(0), fill);
  }

  decltype(auto) operator()(auto... index) { return values[offset(index...)]; }
  decltype(auto) operator()(auto... index) const { return values[offset(index...)]; }

  /// All the values under the leading indices given.
  std::span<T> slice(auto... index) {
    const std::size_t length = stride(sizeof...(index));
    return {values.data() + offset(index...) * length, length};
  }
  std::span<const T> slice(auto... index) const {
    const std::size_t length = stride(sizeof...(index));
    return {values.data() + offset(index...) * length, length};
  }

  bool operator==(const Grid&) const = default;

 private:
  std::size_t offset(auto... index) const {
    std::size_t flat = 0;
    std::size_t axis = 0;
    ((flat = flat * shape[axis++] + static_cast<std::size_t>(index)), ...);
    return flat;
  }
  std::size_t stride(std::size_t first_axis) const {
    std::size_t product = 1;
    for (std::size_t axis = first_axis; axis < shape.size(); ++axis) product *= shape[axis];
    return product;
  }
};

}  // namespace leanset
