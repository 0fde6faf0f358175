#include "classify/failures.hpp"

#include <fmt/format.h>

#include "archive/layout.hpp"
#include "results/evaluation/evaluation.hpp"

namespace leanset {
namespace {

void lay_out_causes(const ArchiveLayout& group, LearnerFailures& failures) {
  group.column("classifier", "failures", failures, &LearnerFailure::classifier);
  group.column("cause", "failures", failures, &LearnerFailure::cause);
}

}  // namespace

void lay_out_failures(const ArchiveLayout& root, Results& results) {
  lay_out_part<LearnerFailures>(root.group("failures"), results, lay_out_causes);
}

void summarise_failures(const Results& results, Summary& summary) {
  const auto* const failures = results.find<LearnerFailures>();
  if (failures == nullptr) return;
  for (const auto& [classifier, cause] : *failures) {
    // A built-in learner's message starts with its name.
    const std::size_t start = cause.starts_with(classifier + ": ") ? classifier.size() + 2 : 0;
    summary.caveat(fmt::format("{} failed: {}.", classifier, cause.substr(start)));
  }
}

}  // namespace leanset
