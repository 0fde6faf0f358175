#include "leanset/archive/inspection.hpp"

#include <array>

namespace leanset {

void lay_out(const ArchiveLayout& root, Inspection& inspection) {
  const ArchiveLayout group = root.group("inspection");
  group.attribute("repeated_rows", inspection.repeated_rows);
  group.attribute("conflicting_rows", inspection.conflicting_rows);

  constexpr std::array<std::string_view, 2> kinds = {"numeric", "nominal"};
  auto& features = inspection.features;
  group.column("features", "features", features, &FeatureProfile::name);
  group.column("kinds", "features", features, &FeatureProfile::kind, kinds);
  group.column("distinct_values", "features", features, &FeatureProfile::distinct_values);
  group.column("missing_cells", "features", features, &FeatureProfile::missing_cells);
  group.column("minimum", "features", features, &FeatureProfile::minimum);
  group.column("maximum", "features", features, &FeatureProfile::maximum);
  group.column("accuracy_alone", "features", features, &FeatureProfile::accuracy_alone);
  group.column("gives_label_away", "features", features, &FeatureProfile::gives_label_away);

  auto& classes = inspection.classes;
  group.column("classes", "classes", classes, &ClassProfile::name);
  group.column("class_distinct_rows", "classes", classes, &ClassProfile::distinct_rows);
  group.column("class_conflicting_rows", "classes", classes, &ClassProfile::conflicting_rows);
}

}  // namespace leanset
