#pragma once

#include <string>
#include <vector>

namespace leanset {

/// One of several learners that could not be trained or tested. It is a part of the results.
struct LearnerFailure {
  std::string classifier;
  /// With its options not yet spelt, until it joins the results.
  std::string cause;

  bool operator==(const LearnerFailure&) const = default;
};
using LearnerFailures = std::vector<LearnerFailure>;

}  // namespace leanset
