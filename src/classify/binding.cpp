#include "classify/binding.hpp"

#include "leanset/error.hpp"

namespace leanset {

FeatureKinds::FeatureKinds(const Table& training) {
  for (const Column& column : training.features) is_numeric_.push_back(column.is_numeric());
}

void FeatureKinds::require_same(const Table& table) const {
  if (FeatureKinds(table).is_numeric_ == is_numeric_) return;
  throw Error("the table to classify has other features than the model was trained on");
}

}  // namespace leanset
