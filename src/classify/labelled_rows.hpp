#pragma once

#include "leanset/table.hpp"

namespace leanset {

/// The rows that have a class, with their weights.
inline Sample labelled_rows(const Table& table) {
  Sample sample;
  for (Row row = 0; row < table.rows(); ++row) {
    if (table.labels[row] == no_class) continue;
    sample.rows.push_back(row);
    sample.weights.push_back(table.weight(row));
  }
  return sample;
}

}  // namespace leanset
