#include "roles/finding.hpp"

#include <algorithm>
#include <array>
#include <string_view>

namespace leanset::roles {
namespace {

/// In the order of FindingKind.
constexpr std::array<std::string_view, 9> usual_reasons = {"a row number",
                                                           "an id",
                                                           "an IP or MAC address",
                                                           "a source port",
                                                           "a timestamp",
                                                           "free text",
                                                           "a second label",
                                                           "the name of a capture",
                                                           "a counter that rises down the rows"};
static_assert(usual_reasons.size() == static_cast<std::size_t>(FindingKind::counter) + 1);

}  // namespace

Finding usual_finding(const std::string& column, FindingKind kind) {
  return {column, kind, std::string(usual_reasons.at(static_cast<std::size_t>(kind)))};
}

Finding layout_finding(const std::string& column, const std::string& reason) {
  const auto* const usual = std::ranges::find(usual_reasons, reason);
  if (usual == usual_reasons.end()) return {column, FindingKind::layout, reason};
  return {column, static_cast<FindingKind>(usual - usual_reasons.begin()), reason};
}

}  // namespace leanset::roles
