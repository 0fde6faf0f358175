#include "roles/classes.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/count_text.hpp"
#include "base/names.hpp"
#include "base/option_name.hpp"
#include "base/text.hpp"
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
        fmt::format("the labels {} differ only in the case or form of their letters, in spaces or "
                    "in a final stop, and are one class, {}",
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
  for (const auto& [text, rows, is_typed, coarse] : labels) {
    usual.push_back(!is_typed                       ? text
                    : by_key.contains(key_of(text)) ? by_key[key_of(text)]
                                                    : by_typed_key[typed_key_of(text)]);
  }
  return usual;
}

std::vector<Label> respelt(const std::vector<Label>& labels, const Names& spellings) {
  std::map<std::string, Label> by_text;
  for (std::size_t at = 0; at < labels.size(); ++at) {
    Label& label = by_text.try_emplace(spellings[at], Label{spellings[at]}).first->second;
    label.rows += labels[at].rows;
    if (label.coarse.empty()) label.coarse = labels[at].coarse;
  }
  std::vector<Label> merged;
  merged.reserve(by_text.size());
  for (const auto& [text, label] : by_text) merged.push_back(label);
  return merged;
}

Names names_of(const Renaming& renaming) {
  std::set<std::string> names;
  for (const auto& [key, name] : renaming) names.insert(name);
  return {names.begin(), names.end()};
}

// `options.normal` names classes, or else labels, be they fine or coarse.
Keys named_normal_classes(const std::vector<Label>& labels, const Renaming& class_of,
                          const Names& classes, const ReadOptions& options) {
  // A list is split at its commas, which may belong to one name.
  const std::string whole = fmt::to_string(fmt::join(options.normal, ","));
  Keys normal;
  for (const std::string& name : find_name(classes, whole) ? NameList(whole) : options.normal) {
    bool is_label = false;
    for (const Label& label : labels) {
      if (key_of(name) != key_of(label.text) && key_of(name) != key_of(label.coarse)) continue;
      if (std::ranges::count(classes, key_of(name), key_of) > 0) break;
      normal.insert(key_of(class_of.at(key_of(label.text))));
      is_label = true;
    }
    if (is_label) continue;
    normal.insert(key_of(classes[require_name(classes, name, option_name("normal"), "class")]));
  }
  return normal;
}

// `class_of` has the key of every label.
Keys normal_classes(const std::vector<Label>& labels, const Renaming& class_of,
                    const Names& classes, const Plan& plan, const ReadOptions& options) {
  if (!options.normal.empty()) return named_normal_classes(labels, class_of, classes, options);
  Names texts;
  texts.reserve(labels.size());
  for (const Label& label : labels) texts.push_back(label.text);
  const Keys by_name = normal_values(texts, plan.label, plan.layout);
  const Keys normal_labels = add_normal_by_coarse(by_name, {}, labels, plan.deciding_label);
  Keys attacks;
  for (const std::string& text : texts) {
    if (!normal_labels.contains(key_of(text))) attacks.insert(key_of(class_of.at(key_of(text))));
  }
  Keys normal = normal_values(classes, plan.label, plan.layout);
  for (const std::string& name : classes) {
    if (!attacks.contains(key_of(name))) normal.insert(key_of(name));
  }
  return normal;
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

Renaming binary_classes(const std::vector<Label>& labels, const Renaming& seen, const Plan& plan,
                        const ReadOptions& options) {
  const Keys normal = normal_classes(labels, seen, names_of(seen), plan, options);
  if (normal.empty()) {
    throw UsageError(fmt::format("{} binary: name the normal class with {}; the classes are {}",
                                 option_name("classes"), option_name("normal"),
                                 shown_list(names_of(seen))));
  }
  Renaming binary = {{"normal", "normal"}};
  if (options.normal.empty() && plan.layout != nullptr) {
    for (const std::string& usual : plan.layout->normal) binary[key_of(usual)] = "normal";
  }
  for (const auto& [key, name] : seen) {
    binary[key] = normal.contains(key_of(name)) ? "normal" : "attack";
  }
  return binary;
}

Renaming renaming_of(const ClassMapping& mapping) {
  Renaming renaming;
  for (std::size_t index = 0; index < mapping.labels.size(); ++index) {
    // An older archive has keys that are only in lower case.
    renaming[folded(mapping.labels[index])] = mapping.classes.at(index);
  }
  return renaming;
}

}  // namespace

bool is_class_map(std::string_view scheme) {
  return !scheme.empty() && scheme != "raw" && scheme != "family" && scheme != "binary";
}

bool starts_with_normal_class(const Names& classes) {
  return !std::ranges::is_sorted(classes) || (!classes.empty() && is_normal_name(classes[0]));
}

std::string ask_for_normal_class(const Names& classes) {
  return fmt::format(
      "a false positive rate needs a normal class, and the names of the classes, {}, do not tell "
      "which it is; name it with {}",
      shown_list(classes), option_name("normal"));
}

Classes make_classes(const std::vector<Label>& labels, const Plan& plan, const ReadOptions& options,
                     const std::vector<Names>& class_map, Monitor& monitor) {
  const std::string& scheme = options.classes;
  const bool is_binary = scheme == "binary";
  const bool by_family = scheme.empty() || scheme == "family";
  const Names spellings = usual_spellings(labels, plan);
  const std::vector<Label> usual = respelt(labels, spellings);
  Renaming seen = merge_spellings(usual, plan, monitor);
  Renaming all = is_binary         ? binary_classes(usual, seen, plan, options)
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
  const Keys normal =
      is_binary ? Keys{"normal"} : normal_classes(usual, seen, classes.names, plan, options);
  const auto attacks = std::ranges::stable_partition(
      classes.names, [&](const std::string& name) { return normal.contains(key_of(name)); });
  classes.normal = classes.names.size() - attacks.size();
  return classes;
}

void map_new_normal_labels(const std::vector<Label>& labels, std::string_view coarse_column,
                           const Table& table, ClassMapping& mapping) {
  if (!table.has_normal_class) return;
  const Renaming known = renaming_of(mapping);
  Keys normal;
  Keys attacks;
  for (const Label& label : labels) {
    const std::string key = key_of(label.text);
    const auto mapped = known.find(key);
    const auto place = std::ranges::find(
        table.classes, mapped == known.end() ? key : key_of(mapped->second), key_of);
    if (place != table.classes.end()) {
      (table.is_normal(place - table.classes.begin()) ? normal : attacks).insert(key);
    } else if (is_normal_name(key)) {
      normal.insert(key);
    }
  }
  for (const std::string& key : add_normal_by_coarse(normal, attacks, labels, coarse_column)) {
    if (known.contains(key) || std::ranges::count(table.classes, key, key_of) > 0) continue;
    mapping.labels.push_back(key);
    mapping.classes.push_back(table.classes.front());
  }
}

void assign_classes(const Column& labels, const ClassMapping& mapping, Table& table) {
  const Renaming renaming = renaming_of(mapping);
  Names names(labels.words.size());
  for (std::size_t code = 1; code < names.size(); ++code) {
    const auto found = renaming.find(key_of(labels.words[code]));
    names[code] = found != renaming.end()  ? found->second
                  : mapping.others.empty() ? tidy(labels.words[code])
                                           : mapping.others;
  }
  std::map<std::string, ClassId> ids;
  for (ClassId id = 0; const std::string& name : table.classes) ids.emplace(key_of(name), id++);
  for (const std::string& name : std::set(names.begin() + 1, names.end())) {
    if (ids.emplace(key_of(name), table.classes.size()).second) table.classes.push_back(name);
    if (table.classes.size() > most_classes) {
      throw Error(fmt::format("column {} has more than {} classes, which is the limit",
                              shown(labels.name), format_count(most_classes)));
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
