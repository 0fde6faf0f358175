#include "workflows/failures.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/option_name.hpp"
#include "classify/evaluation.hpp"

namespace leanset {

void add_failures(Job& job, LearnerFailures failures) {
  if (failures.empty()) return;
  for (LearnerFailure& failure : failures) {
    failure.cause = spell_options(failure.cause, job.context.spelling);
  }
  job.results.add(std::move(failures));
}

void add_assessment(Job& job, std::vector<LearnerPtr> learners, const Assess& assess) {
  LearnerFailures all;
  while (true) {
    LearnerFailures failures;
    Assessment assessment = assess(learners, failures);
    if (failures.empty()) {
      job.results.add(std::move(assessment));
      break;
    }
    const std::vector<std::string> names = distinct_names(learners);
    for (std::size_t at = 0; at < names.size(); ++at) {
      const auto failure = std::ranges::find(failures, names[at], &LearnerFailure::classifier);
      if (failure == failures.end()) continue;
      all.push_back(*failure);
      learners[at] = nullptr;
    }
    std::erase(learners, nullptr);
    if (learners.empty()) throw Error(all.front().cause);
  }
  add_failures(job, std::move(all));
}

void search_for_first_learner(std::span<const LearnerPtr> learners,
                              const std::function<void()>& search) {
  try {
    search();
  } catch (const UsageError&) {
    throw;
  } catch (const Stopped&) {
    throw;
  } catch (const Error& error) {
    if (learners.size() == 1) throw;
    throw Error(fmt::format(
        "the search is made for the first classifier, {}, and it failed, so there are no rows to "
        "test the others on: {}",
        learners.front()->identity().name, error.unspelt_message()));
  }
}

}  // namespace leanset
