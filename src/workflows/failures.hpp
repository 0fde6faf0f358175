#pragma once

#include <functional>
#include <span>
#include <vector>

#include "classify/failures.hpp"
#include "leanset/reduce.hpp"
#include "workflows/job.hpp"

// One learner's failure does not end the run of the others.

namespace leanset {

/// Adds them to the results, if there are any.
void add_failures(Job& job, LearnerFailures failures);

using Assess = std::function<Assessment(std::span<const LearnerPtr>, LearnerFailures&)>;

/// Adds an assessment to the results. It must have each learner on every set of rows, so it starts
/// again without those that fail.
void add_assessment(Job& job, std::vector<LearnerPtr> learners, const Assess& assess);

/// Runs a search for the reduction that suits the first learner. The other learners cannot go on
/// without it, so if there are any, the message of an Error says that.
void search_for_first_learner(std::span<const LearnerPtr> learners,
                              const std::function<void()>& search);

}  // namespace leanset
