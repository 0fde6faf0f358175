#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "archive/layout.hpp"
#include "base/option_name.hpp"
#include "report/text.hpp"
#include "results/data/data.hpp"

namespace leanset {
namespace {

void lay_out(const ArchiveLayout& group, Leaks& leaks) {
  constexpr const char* along = "give_aways";
  group.axis("columns", leaks.columns);
  group.column("give_away_features", along, leaks.give_aways, &GiveAway::feature);
  group.column("give_away_classes", along, leaks.give_aways, &GiveAway::class_name);
  group.column("give_away_rules", along, leaks.give_aways, &GiveAway::rule);
  group.column("give_away_f1", along, leaks.give_aways, &GiveAway::f1);
}

std::string class_given_away(const GiveAway& one) {
  return one.class_name.empty() ? "all attacks" : one.class_name;
}

/// As many as fit in two lines, each with its classes: "ttl (all attacks), port (FTP, SSH)".
std::string name_give_aways(const std::vector<GiveAway>& give_aways) {
  constexpr std::size_t room = 170;
  std::vector<std::string> features;
  std::vector<std::vector<std::string>> classes;
  std::size_t named = 0;
  for (std::size_t width = 0; named < give_aways.size(); ++named) {
    const GiveAway& one = give_aways[named];
    const std::string feature = shorten(one.feature, longest_name_in_caveat);
    const std::string name = shorten(class_given_away(one), longest_name_in_caveat);
    const std::size_t place = std::ranges::find(features, feature) - features.begin();
    width += text_width(name) + 2 + (place == features.size() ? text_width(feature) + 3 : 0);
    if (width > room) break;
    if (place == features.size()) features.push_back(feature);
    classes.resize(features.size());
    classes[place].push_back(name);
  }
  for (std::size_t at = 0; at < features.size(); ++at) {
    features[at] += fmt::format(" ({})", fmt::join(classes[at], ", "));
  }
  if (named < give_aways.size())
    features.push_back(format_count(give_aways.size() - named) + " more");
  return format_list(features, features.size());
}

}  // namespace

void lay_out_leaks(const ArchiveLayout& root, Results& results) {
  lay_out_part<Leaks>(root.group("leaks"), results, lay_out);
}

void summarise_leaks(const Results& results, Summary& summary) {
  const auto* const leaks = results.find<Leaks>();
  if (leaks == nullptr || leaks->give_aways.empty()) return;
  // An audit's verdict names them.
  if (const auto* audit = results.find<Audit>(); audit && !audit->give_aways.empty()) return;
  summary.caveat(fmt::format(
      "One feature alone marks a class: {}. If that comes from how the data was recorded, {} it.",
      name_give_aways(leaks->give_aways), option_name("drop")));
  TextTable table{{"class", "feature", "its values there", "F1"}};
  for (const GiveAway& one : leaks->give_aways) {
    table.rows.push_back({class_given_away(one), one.feature,
                          shorten(one.rule, 2 * longest_name_in_caveat), format_fixed(one.f1)});
  }
  summary.heading("Features that alone mark a class");
  summary.table(std::move(table));
}

}  // namespace leanset
