#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

namespace leanset {

/// Read-only values whose copies share one store, on the heap or in memory that a host shares.
template <class T>
class Array {
 public:
  using value_type = T;

  Array() = default;
  Array(std::vector<T> values) {
    auto owned = std::make_shared<const std::vector<T>>(std::move(values));
    values_ = *owned;
    owner_ = std::move(owned);
  }
  Array(std::shared_ptr<const void> owner, std::span<const T> values)
      : owner_(std::move(owner)), values_(values) {}

  const T* data() const { return values_.data(); }
  std::size_t size() const { return values_.size(); }
  bool empty() const { return values_.empty(); }
  const T* begin() const { return data(); }
  const T* end() const { return data() + size(); }
  const T& operator[](std::size_t index) const { return values_[index]; }
  std::span<const T> span() const { return values_; }
  /// It keeps the whole store alive.
  Array part(std::size_t first, std::size_t count) const {
    return {owner_, values_.subspan(first, count)};
  }

 private:
  std::shared_ptr<const void> owner_;
  std::span<const T> values_;
};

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
  auto fields() { return std::tie(shape, values); }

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

/// Integers too many to hold in one place. They are fetched only when an archive is saved or a
/// caller asks, and JSON leaves them out.
struct Bulk {
  /// About how many values `read` hands over at a time.
  static constexpr std::size_t values_in_piece = 1 << 19;
  using Sink = std::function<void(std::span<const std::int64_t> whole_rows)>;
  std::vector<std::size_t> shape;
  /// Bounds of the values, which decide their width on disk.
  std::int64_t lowest = 0;
  std::int64_t highest = 0;
  /// Hands over all the rows, in order and in bounded pieces. MPI ranks call it together, and only
  /// the first one's sink gets rows.
  std::function<void(const Sink&)> read;
};

}  // namespace leanset
