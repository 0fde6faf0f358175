#include <gmock/gmock.h>

#include "io/layouts.hpp"
#include "io/planning/plan.hpp"
#include "leanset/error.hpp"

namespace leanset::io {
namespace {

using testing::ElementsAre;

Header header_of(const Names& names) {
  Header header{.name_cells = names};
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
  Header header = header_of({"frames_in", "verdict", "radio", "site"});
  recognise_layout(header, layouts);
  const Plan plan = plan_training(header, {});
  EXPECT_EQ(plan.label, "verdict");
  EXPECT_THAT(plan.features, ElementsAre(testing::Field(&Wanted::kind, Kind::unknown),
                                         testing::Field(&Wanted::kind, Kind::nominal)));
  EXPECT_THAT(plan.left_out, ElementsAre(testing::Field(&LeftOut::reason, "names the test bed")));
  EXPECT_THAT(header.dialect.missing, ElementsAre("n/a"));
}

TEST(Layout, ForFilesWithoutAHeaderFitsNoOthers) {
  const std::vector layouts = {parse_layout(R"(
    name = "Bare"
    columns = ["radio", "verdict"]
    first_row = { radio = ["lora"] })")};
  Header named = header_of({"a", "b"});
  recognise_layout(named, layouts);
  EXPECT_EQ(named.layout, nullptr);
  Header bare{.fields = {{}, {}}, .first_row = {"lora", "ok"}};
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
}  // namespace leanset::io
