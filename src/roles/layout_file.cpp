#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>
#include <optional>

#include "leanset/error.hpp"
#include "roles/layouts.hpp"

namespace leanset::roles {
namespace {

/// Hands out each key once, so that those that are left over are the unknown ones.
class LayoutFile {
 public:
  explicit LayoutFile(std::string_view text) : keys_(toml::parse(text)) {
    name_ = value<std::string>("name").value_or("");
    require(!name_.empty(), "it needs a name");
  }

  const std::string& name() const { return name_; }

  void require(bool holds, std::string_view rule) const {
    if (!holds) throw Error(fmt::format("the layout '{}' in src/roles/layouts: {}", name_, rule));
  }

  template <class T>
  std::optional<T> value(std::string_view key) {
    const std::optional<T> found = keys_[key].value<T>();
    if (found) keys_.erase(key);
    return found;
  }

  Names names(std::string_view key) {
    Names found = keys_.contains(key) ? names_in(*keys_.get(key), key) : Names();
    keys_.erase(key);
    return found;
  }

  Lists lists(std::string_view key) {
    const toml::table* const table = keys_[key].as_table();
    if (table == nullptr) return {};
    Lists found;
    for (const auto& [title, list] : *table) found.emplace_back(title.str(), names_in(list, key));
    keys_.erase(key);
    return found;
  }

  void refuse_the_rest() const {
    for (const auto& [key, unused] : keys_) {
      require(false, fmt::format("'{}' is no key, or has the wrong type", key.str()));
    }
  }

 private:
  Names names_in(const toml::node& node, std::string_view key) const {
    const toml::array* const array = node.as_array();
    require(array != nullptr && std::ranges::all_of(*array, &toml::node::is_string),
            fmt::format("'{}' takes lists of strings", key));
    Names found;
    for (const toml::node& name : *array) found.emplace_back(name.value_or(""));
    return found;
  }

  toml::table keys_;
  std::string name_;
};

}  // namespace

Layout parse_layout(std::string_view toml) {
  LayoutFile file(toml);
  Layout layout{.name = file.name(),
                .needs = file.names("needs"),
                .needs_any = file.names("needs_any"),
                .spellings = file.lists("spellings"),
                .columns = file.names("columns"),
                .first_row = file.lists("first_row"),
                .label = file.names("label"),
                .coarse_label = file.names("coarse_label"),
                .normal = file.names("normal"),
                .synonyms = file.lists("synonyms"),
                .families = file.lists("families"),
                .nominal = file.names("nominal"),
                .flags = file.names("flags"),
                .dash_is_missing = file.names("dash_is_missing"),
                .missing = file.names("missing"),
                .left_out = file.lists("left_out"),
                .day_first = file.value<bool>("day_first").value_or(false)};
  layout.fewest_columns = file.value<std::size_t>("fewest_columns").value_or(layout.columns.size());
  file.refuse_the_rest();
  layout.nominal.insert(layout.nominal.end(), layout.flags.begin(), layout.flags.end());

  file.require(!layout.needs.empty() || !layout.first_row.empty(),
               "it needs 'needs' or 'first_row', to be recognised by");
  file.require(layout.fewest_columns <= layout.columns.size(),
               "'fewest_columns' is more than it has 'columns'");
  for (const auto& [column, values] : layout.first_row) {
    const auto place = std::ranges::find(layout.columns, column) - layout.columns.begin();
    file.require(std::cmp_less(place, layout.fewest_columns),
                 fmt::format("'{}' in 'first_row' is not among the columns of every file", column));
  }
  return layout;
}

}  // namespace leanset::roles
