#include "report/sections.hpp"

#include <string_view>

namespace leanset {
namespace {

struct Section {
  std::string_view group;
  void (*summarise)(const Group& archive, Summary& summary);
};

constexpr Section sections[] = {
    {"data", summarise_data},         {"inspection", summarise_inspection},
    {"ranking", summarise_ranking},   {"timing", summarise_timing},
    {"curve", summarise_curve},       {"points", summarise_fit},
    {"forecast", summarise_forecast},
    {"data", summarise_data},   {"ranking", summarise_ranking}, {"timing", summarise_timing},
    {"curve", summarise_curve}, {"points", summarise_fit},      {"forecast", summarise_forecast},
    {"data", summarise_data},     {"evaluation", summarise_evaluation},
    {"timing", summarise_timing}, {"curve", summarise_curve},
    {"points", summarise_fit},    {"forecast", summarise_forecast},
};

}  // namespace

Summary summarise(const Group& archive) {
  Summary summary;
  for (const Section& section : sections) {
    if (archive.find_group(section.group) != nullptr) section.summarise(archive, summary);
  }
  return summary;
}

}  // namespace leanset
