#pragma once

#include <cstdint>
#include <vector>

#include "leanset/table.hpp"

namespace leanset::python {

/// Shortens an export that pandas will read back. Only each column's distinct cells are written,
/// which give the column the type that all its cells would, and the places among them restore it.
class DistinctCells {
 public:
  /// The rows to write for the next piece of the export.
  Table add(const Table& piece);
  /// For each feature and then the label: the written row that holds each row's cell.
  std::vector<std::vector<std::int64_t>> take_places() { return std::move(places_); }

 private:
  std::vector<std::vector<std::int64_t>> places_;
  std::int64_t written_ = 0;
};

}  // namespace leanset::python
