#include "roles/classes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/names.hpp"
#include "base/option_name.hpp"
#include "leanset/error.hpp"
#include "roles/class_map.hpp"
#include "roles/layouts.hpp"
#include "roles/renaming.hpp"

namespace leanset::roles {
namespace {

Renaming renaming_of(const Lists& lists) {
  Renaming renaming;
  for (const auto& [name, labels] : lists) {
    for (const std::string& label : labels) renaming[key_of(label)] = name;
  }
  return renaming;
}

// Labels with the same key are one class, under their commonest spelling.
Renaming merge_spellings(const std::vector<Label>& labels, const Plan& plan, Monitor& monitor) {
  std::map<std::string, std::vector<Label>> groups;
  for (const Label& label : labels) groups[key_of(label.text)].push_back(label);
  Renaming merged;
  for (const auto& [key, group] : groups) {
    merged[key] = tidy(std::ranges::max(group, {}, &Label::rows).text);
    if (group.size() == 1) continue;
    Names spellings;
    for (const Label& label : group) spellings.push_back(label.text);
    monitor.note(
        fmt::format("the labels {} differ only in letter case, spaces or a final stop, "
                    "and are one class, {}",
                    shown_list(spellings), shown(merged[key])));
  }
  if (plan.layout && lists(plan.layout->label, plan.label)) {
    for (const auto& [key, name] : renaming_of(plan.layout->synonyms)) {
      const std::string usual = merged.contains(key_of(name)) ? merged[key_of(name)] : name;
      if (merged.contains(key)) merged[key] = usual;
    }
  }
  return merged;
}

// For each label, its own text, or if it was typed, the usual spelling of what was meant: that of
// the other files, or of the layout, or else the commonest.
Names usual_spellings(const std::vector<Label>& labels, const Plan& plan) {
  std::vector<Label> ranked = labels;
  if (plan.layout) {
    for (const auto& [family, attacks] : plan.layout->families) {
      for (const std::string& attack : attacks) ranked.push_back({attack});
    }
  }
  std::ranges::stable_sort(ranked, {},
                           [](auto& one) { return std::pair(one.is_typed, -one.rows); });
  Renaming by_key;
  Renaming by_typed_key;
  for (const Label& label : ranked) {
    if (!label.is_typed) by_key.emplace(key_of(label.text), label.text);
    by_typed_key.emplace(typed_key_of(label.text), label.text);
  }
  Names usual;
  for (const auto& [text, rows, is_typed] : labels) {
    usual.push_back(!is_typed                       ? text
                    : by_key.contains(key_of(text)) ? by_key[key_of(text)]
                                                    : by_typed_key[typed_key_of(text)]);
  }
  return usual;
}

std::vector<Label> respelt(const std::vector<Label>& labels, const Names& spellings) {
  std::map<std::string, std::int64_t> rows;
  for (std::size_t at = 0; at < labels.size(); ++at) rows[spellings[at]] += labels[at].rows;
  std::vector<Label> merged;
  merged.reserve(rows.size());
  for (const auto& [text, count] : rows) merged.push_back({text, count});
  return merged;
}

Names names_of(const Renaming& renaming) {
  std::set<std::string> names;
  for (const auto& [key, name] : renaming) names.insert(name);
  return {names.begin(), names.end()};
}

Names usual_normal_names(const Plan& plan) {
  Names names = {"normal", "benign"};
  if (plan.layout)
    names.insert(names.end(), plan.layout->normal.begin(), plan.layout->normal.end());
  return names;
}

std::optional<std::string> find_normal(const Names& classes, const Plan& plan,
                                       const ReadOptions& options) {
  if (!options.normal.empty()) {
    return classes[require_name(classes, options.normal.front(), option_name("normal"), "class")];
  }
  for (const std::string& usual : usual_normal_names(plan)) {
    const auto found = std::ranges::find(classes, usual, key_of);
    if (found != classes.end()) return *found;
  }
  return std::nullopt;
}

// A layout's families, if the labels are its attacks: any of them in its own files, all elsewhere.
Renaming find_families(const Renaming& seen, const Plan& plan, bool asked) {
  for (const Layout& layout : known_layouts()) {
    Renaming families = renaming_of(layout.families);
    std::size_t known = 0;
    std::size_t attacks = 0;
    for (const auto& [key, name] : seen) {
      known += families.contains(key);
      attacks += families.contains(key) && key_of(families[key]) != key;
    }
    const bool all_known = known == seen.size() && !plan.is_reduced;
    if (attacks > 0 && (asked || plan.layout == &layout || all_known)) return families;
    if (asked && plan.layout == &layout && !families.empty()) return families;
  }
  if (asked) {
    throw UsageError(
        fmt::format("{} family: only KDD's attack names have known families; give a file with a "
                    "line 'label,class' for each label",
                    option_name("classes")));
  }
  return {};
}

Renaming binary_classes(const Renaming& seen, const Plan& plan, const ReadOptions& options) {
  const std::optional<std::string> normal = find_normal(names_of(seen), plan, options);
  if (!normal) {
    throw UsageError(fmt::format("{} binary: name the normal class with {}; the classes are {}",
                                 option_name("classes"), option_name("normal"),
                                 shown_list(names_of(seen))));
  }
  Renaming binary = {{"normal", "normal"}};
  if (options.normal.empty()) {
    for (const std::string& usual : usual_normal_names(plan)) binary[usual] = "normal";
  }
  for (const auto& [key, name] : seen) {
    const bool is_normal = name == *normal || (options.normal.empty() && binary.contains(key));
    binary[key] = is_normal ? "normal" : "attack";
  }
  return binary;
}

}  // namespace

bool is_class_map(std::string_view scheme) {
  return !scheme.empty() && scheme != "raw" && scheme != "family" && scheme != "binary";
}

bool starts_with_normal_class(const Names& classes) {
  return !std::ranges::is_sorted(classes) ||
         (!classes.empty() && std::ranges::count(usual_normal_names({}), key_of(classes[0])) > 0);
}

Classes make_classes(const std::vector<Label>& labels, const Plan& plan, const ReadOptions& options,
                     const std::vector<Names>& class_map, Monitor& monitor) {
  const std::string& scheme = options.classes;
  const bool is_binary = scheme == "binary";
  const bool by_family = scheme.empty() || scheme == "family";
  const Names spellings = usual_spellings(labels, plan);
  Renaming seen = merge_spellings(respelt(labels, spellings), plan, monitor);
  Renaming all = is_binary         ? binary_classes(seen, plan, options)
                 : by_family       ? find_families(seen, plan, !scheme.empty())
                 : scheme == "raw" ? Renaming()
                                   : parse_class_map(scheme, class_map, seen);
  // A label that is already a class's name, in whatever spelling, joins that class.
  Renaming class_names;
  for (const auto& [key, name] : all) class_names[key_of(name)] = name;
  const bool has_families = by_family && !all.empty();
  for (auto& [key, name] : seen) {
    if (class_names.contains(key)) {
      all.emplace(key, class_names[key]);
    } else if (all.emplace(key, name).second && has_families) {
      monitor.note(fmt::format("{} is in no known family, and is a class of its own", shown(name)));
    }
    name = all[key];
  }
  for (std::size_t at = 0; at < labels.size(); ++at) {
    all.emplace(key_of(labels[at].text), all[key_of(spellings[at])]);
  }

  Classes classes{.mapping = {.others = is_binary ? "attack" : ""}, .names = names_of(seen)};
  for (const auto& [key, name] : all) {
    classes.mapping.labels.push_back(key);
    classes.mapping.classes.push_back(name);
  }
  if (const auto normal = is_binary ? "normal" : find_normal(classes.names, plan, options)) {
    const auto place = std::ranges::find(classes.names, *normal);
    std::rotate(classes.names.begin(), place, place + 1);
    classes.has_normal = true;
  }
  return classes;
}

void assign_classes(const Column& labels, const ClassMapping& mapping, Table& table) {
  Renaming renaming;
  for (std::size_t index = 0; index < mapping.labels.size(); ++index) {
    renaming[mapping.labels[index]] = mapping.classes.at(index);
  }
  Names names(labels.words.size());
  for (std::size_t code = 1; code < names.size(); ++code) {
    const auto found = renaming.find(key_of(labels.words[code]));
    names[code] = found != renaming.end()  ? found->second
                  : mapping.others.empty() ? tidy(labels.words[code])
                                           : mapping.others;
  }
  std::map<std::string, ClassId> ids;
  for (const std::string& name : table.classes) ids.emplace(key_of(name), ids.size());
  for (const std::string& name : std::set(names.begin() + 1, names.end())) {
    if (ids.emplace(key_of(name), table.classes.size()).second) table.classes.push_back(name);
    if (table.classes.size() > most_classes) {
      throw Error(fmt::format("column {} has more than {} classes, which is the limit",
                              shown(labels.name), most_classes));
    }
  }
  std::vector<ClassId> class_of_code(names.size(), no_class);
  for (std::size_t code = 1; code < names.size(); ++code) {
    class_of_code[code] = ids.at(key_of(names[code]));
  }
  std::vector<ClassId> row_classes(labels.codes.size());
  labels.codes.visit([&](auto codes) {
    std::ranges::transform(codes, row_classes.begin(),
                           [&](Code code) { return class_of_code[code]; });
  });
  table.labels = std::move(row_classes);
}

}  // namespace leanset::roles
