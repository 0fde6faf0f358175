#include "report/sections.hpp"

#include <string_view>

namespace leanset {
namespace {

struct Section {
  std::string_view group;
  void (*summarise)(const Group& archive, Summary& summary);
};

// clang-format off
constexpr Section sections[] = {
    {"data", summarise_data},
    {"inspection", summarise_inspection},
    {"timing", summarise_timing},
    {"ranking", summarise_ranking},
    {"search", summarise_search},
    {"reduction", summarise_reduction},
    {"baseline", summarise_assessment},
    {"evaluation", summarise_evaluation},
    {"comparison", summarise_comparison},
    {"curve", summarise_curve},
    {"protocol", summarise_protocol},
    {"points", summarise_fit},
    {"forecast", summarise_forecast},
};
// clang-format on

}  // namespace

Summary summarise(const Group& archive) {
  Summary summary;
  for (const Section& section : sections) {
    if (archive.find_group(section.group) != nullptr) section.summarise(archive, summary);
  }
  return summary;
}

}  // namespace leanset
