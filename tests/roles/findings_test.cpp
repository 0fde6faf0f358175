#include <gmock/gmock.h>

#include "roles/by_value.hpp"
#include "support/world.hpp"
#include "table/shard.hpp"

namespace leanset::roles {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;

TEST(FindingsOnRanks, NameTheColumnAndTheKind) {
  std::vector<double> size;
  Names labels;
  std::vector<ClassId> classes;
  for (int row = 0; row < 40; ++row) {
    size.push_back(row % 7);
    labels.emplace_back(1, static_cast<char>('a' + row % 4));
    classes.push_back(row % 4);
  }
  Table table =
      shard_of(world(), {.features = {numeric_column("size", size), numeric_column("bytes", size)},
                         .metadata = {nominal_column("label", labels)},
                         .classes = {"a", "b", "c", "d"},
                         .labels = classes})
          .table;
  const Column label = table.metadata.front();
  Plan plan{.columns = feature_names(table)};
  EXPECT_THAT(find_copies(world(), plan, table, &label, false),
              ElementsAre(FieldsAre("bytes", FindingKind::copy, "a copy of size")));
  plan.kept = {"bytes"};
  EXPECT_THAT(find_copies(world(), plan, table, &label, false), testing::IsEmpty());
}

}  // namespace
}  // namespace leanset::roles
