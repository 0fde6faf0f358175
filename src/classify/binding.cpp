#include "classify/binding.hpp"

#include <algorithm>

#include "leanset/error.hpp"

namespace leanset {

TrainingFeatures::TrainingFeatures(const Table& training) {
  features_.reserve(training.features.size());
  for (const Column& column : training.features) features_.push_back({column.name, column.words});
}

void TrainingFeatures::require_conforming(const Table& table) const {
  const auto conforms = [](const Feature& known, const Column& column) {
    if (known.name != column.name || known.words.empty() != column.is_numeric()) return false;
    if (known.words.size() > column.words.size()) return false;
    return known.words.data() == column.words.data() ||
           std::equal(known.words.begin(), known.words.end(), column.words.begin());
  };
  if (std::ranges::equal(features_, table.features, conforms)) return;
  throw Error(
      "the table to classify has other features or categories than the model was trained on; "
      "read it with read_new_rows and the training table's schema");
}

}  // namespace leanset
