#include "roles/column_names.hpp"

#include <fmt/format.h>

#include <unordered_map>
#include <unordered_set>

#include "base/names.hpp"
#include "base/option_name.hpp"
#include "base/text.hpp"
#include "leanset/error.hpp"
#include "roles/layouts.hpp"

namespace leanset::roles {

void rename_columns(Heading& heading, const Names& renamings) {
  if (renamings.empty()) return;
  const Names old_names = heading.names();
  for (const std::string_view renaming : renamings) {
    const std::size_t sign = renaming.rfind('=');
    const std::string_view from = trim(renaming.substr(0, sign));
    const std::string_view to = sign == renaming.npos ? "" : trim(renaming.substr(sign + 1));
    if (from.empty() || to.empty()) {
      throw UsageError(
          fmt::format("{} {}: must be OLD=NEW", option_name("rename"), shown(renaming)));
    }
    if (const auto column = find_name(old_names, from)) {
      heading.fields[*column].name = valid_utf8(to);
      heading.fields[*column].unnamed = false;
    }
  }
  std::unordered_set<std::string_view> taken;
  for (const Field& field : heading.fields) {
    if (taken.insert(field.name).second) continue;
    throw Error(fmt::format("{}: {} would have two columns called {}", option_name("rename"),
                            heading.input, shown(field.name)));
  }
}

void match_spellings(Heading& heading, const Names& columns) {
  if (columns.empty()) return;
  std::unordered_set<std::string> present;
  for (const Field& field : heading.fields) present.insert(loose_name(field.name));
  std::unordered_set<std::string> wanted;
  std::unordered_map<std::string, std::string> lacking;
  for (const std::string& name : columns) {
    wanted.insert(loose_name(name));
    if (!present.contains(loose_name(name))) lacking.emplace(usual_spelling(name), name);
  }
  for (Field& field : heading.fields) {
    if (wanted.contains(loose_name(field.name))) continue;
    if (const auto match = lacking.extract(usual_spelling(field.name))) field.name = match.mapped();
  }
}

}  // namespace leanset::roles
