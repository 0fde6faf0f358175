#include <gmock/gmock.h>

#include "leanset/error.hpp"
#include "roles/layouts.hpp"
#include "roles/plan.hpp"

namespace leanset::roles {
namespace {

using testing::ElementsAre;

Heading header_of(const Names& names) {
  Heading header{.has_names = true};
  for (const std::string& name : names) header.fields.push_back({.name = name});
  return header;
}

TEST(Layout, OneFileSaysAllThatIsKnownOfADataSet) {
  const std::vector layouts = {parse_layout(R"(
    name = "Gateway log"
    needs = ["Frames In", "Radio"]
    label = ["verdict"]
    nominal = ["radio"]
    missing = ["n/a"]
    left_out = { "names the test bed" = ["site"] })")};
  Heading header = header_of({"frames_in", "verdict", "radio", "site"});
  recognise_layout(header, layouts);
  const Plan plan = plan_training(header, {});
  EXPECT_EQ(plan.label, "verdict");
  EXPECT_THAT(plan.features, ElementsAre(testing::Field(&PlannedColumn::kind, Kind::unknown),
                                         testing::Field(&PlannedColumn::kind, Kind::nominal)));
  EXPECT_THAT(plan.left_out, ElementsAre(testing::Field(&Finding::reason, "names the test bed")));
  EXPECT_THAT(header.layout->missing, ElementsAre("n/a"));
}

TEST(Layout, ForFilesWithoutAHeaderFitsNoOthers) {
  const std::vector layouts = {parse_layout(R"(
    name = "Bare"
    columns = ["radio", "verdict"]
    first_row = { radio = ["lora"] })")};
  Heading named = header_of({"a", "b"});
  recognise_layout(named, layouts);
  EXPECT_EQ(named.layout, nullptr);
  Heading bare{.fields = {{}, {}}, .first_row = {"lora", "ok"}};
  recognise_layout(bare, layouts);
  EXPECT_THAT(bare.names(), ElementsAre("radio", "verdict"));
}

TEST(Layout, AMistakeInItsFileIsNamed) {
  for (const auto& [keys, cause] : std::vector<std::pair<std::string, std::string>>{
           {"needs = ['a']\nlabels = ['b']", "'labels' is no key"},
           {"needs = ['a']\nlabel = 'b'", "'label' takes lists of strings"},
           {"label = ['b']", "to be recognised by"},
           {"columns = ['a']\nfirst_row = { b = ['x'] }", "'b' in 'first_row'"}}) {
    const std::string file = "name = 'Mine'\n" + keys;
    EXPECT_THAT([&] { parse_layout(file); },
                testing::ThrowsMessage<Error>(testing::HasSubstr(cause)));
  }
}

}  // namespace
}  // namespace leanset::roles
