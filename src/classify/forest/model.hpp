#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "classify/forest/tree.hpp"
#include "leanset/learner.hpp"

namespace leanset::forest {

struct Parameters {
  std::size_t classes;
  std::vector<Axis> axes;
  /// All the trees, laid out as in `Trees`, and held once a host.
  Array<Trees::Outline> outlines;
  Array<Split> splits;
  Array<Vote> votes;
};

/// Scores a class by the mean of its shares in the leaves that a row reaches.
std::unique_ptr<Model> make_model(const Table& training, Parameters parameters);

}  // namespace leanset::forest
