#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <utility>
#include <vector>

namespace leanset {

/// Read-only values whose copies share one store, on the heap or in memory that a node shares.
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

}  // namespace leanset
