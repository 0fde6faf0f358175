// The classes may be the names of files, of their folders, or of folders further up. They are taken
// from one level of the paths: the highest at which a name is a normal class's, or else the highest
// at which the names differ. So device/benign.csv and benign/monday.csv are both read rightly.

#include "roles/file_labels.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "roles/by_name.hpp"
#include "roles/label_column.hpp"
#include "roles/normal_labels.hpp"
#include "roles/renaming.hpp"

namespace leanset::roles {
namespace {

constexpr std::string_view digits = "0123456789";

// "1.mirai.ack_train.pcap.csv" is mirai.ack, and "label=dos" is dos.
std::string bare_name(std::string_view name) {
  const auto drop_last = [&](std::string_view marks, std::string_view words) {
    const std::size_t mark = name.find_last_of(marks);
    const bool drops =
        mark != name.npos && mark > 0 && is_among(words, lower_case(name.substr(mark + 1)));
    if (drops) name = name.substr(0, mark);
    return drops;
  };
  while (
      drop_last(".",
                " csv tsv txt arff log labeled binetflow json jsonl ndjson parquet pq snappy pcap "
                "pcapng pcap_iscx pcap_flow gz tgz tar zip xz zst bz2 ")) {
  }
  drop_last("_-. ", " train training test testing ");
  if (const std::size_t sign = name.find('='); sign < name.size() - 1) name.remove_prefix(sign + 1);
  const std::size_t dot = name.find_first_not_of(digits);
  if (dot > 0 && dot < name.size() - 1 && name[dot] == '.' && !is_digit(name[dot + 1])) {
    name.remove_prefix(dot + 1);
  }
  return valid_utf8(name);
}

// "Flood12" and "Flood-" are parts of Flood. A name that is only a number stays.
std::string without_number(std::string_view name) {
  const std::size_t last = name.find_last_not_of("0123456789 _-.()");
  return std::string(last == name.npos ? name : name.substr(0, last + 1));
}

struct NameAtLevel {
  std::string name;
  /// A file's name without its number. A folder's number is part of its name.
  std::string stem;
};

std::vector<NameAtLevel> names_at(std::span<const Names> paths, std::size_t level) {
  std::vector<NameAtLevel> names;
  names.reserve(paths.size());
  for (const Names& path : paths) {
    const bool is_file = level + 1 >= path.size();
    const std::string name = bare_name(is_file ? path.back() : path[level]);
    names.push_back({name, is_file ? without_number(name) : name});
  }
  return names;
}

bool stems_differ(const std::vector<NameAtLevel>& names) {
  return std::ranges::any_of(names, [&](const NameAtLevel& one) {
    return key_of(one.stem) != key_of(names.front().stem);
  });
}

std::vector<NameAtLevel> choose_level(std::span<const Names> paths) {
  const std::size_t depth = std::ranges::max(paths, {}, &Names::size).size();
  // The folder above what the user named comes last.
  std::vector<std::size_t> levels(depth);
  std::iota(levels.begin(), levels.end() - 1, 1);
  for (const bool needs_normal : {true, false}) {
    for (const std::size_t level : levels) {
      std::vector<NameAtLevel> names = names_at(paths, level);
      const bool has_normal = std::ranges::any_of(names, is_normal_name, &NameAtLevel::name);
      if (stems_differ(names) && (has_normal || !needs_normal)) return names;
    }
  }
  std::vector<NameAtLevel> names = names_at(paths, depth);
  for (auto& [name, stem] : names) stem = name;
  return names;
}

}  // namespace

FileLabels label_files(std::span<const Names> paths, const Names& known) {
  if (paths.empty()) return {};
  const std::vector<NameAtLevel> names = choose_level(paths);
  std::map<std::string, Keys> names_of_stem;
  for (const auto& [name, stem] : names) names_of_stem[key_of(stem)].insert(key_of(name));
  FileLabels found;
  for (std::size_t file = 0; file < paths.size(); ++file) {
    const auto& [name, stem] = names[file];
    std::string label = known_file_label({name}, known);
    if (label.empty()) label = known_file_label(paths[file], known);
    const bool is_part = label.empty() && names_of_stem[key_of(stem)].size() > 1;
    if (is_part && std::ranges::count(found.numbered, stem) == 0) found.numbered.push_back(stem);
    found.labels.push_back(is_part ? stem : label.empty() ? name : label);
  }
  return found;
}

std::string known_file_label(const Names& path, const Names& known) {
  for (auto part = path.rbegin(); part != path.rend(); ++part) {
    std::string name = bare_name(*part);
    if (std::ranges::count(known, key_of(name), key_of) > 0) return name;
    const auto has_its_stem = [&](const std::string& label) {
      return key_of(without_number(label)) == key_of(without_number(name));
    };
    if (part == path.rbegin() && std::ranges::count_if(known, has_its_stem) == 1) {
      return *std::ranges::find_if(known, has_its_stem);
    }
  }
  return "";
}

std::string file_label_column(const Names& columns) {
  for (const char* name : {exported_label, "label"}) {
    if (!lists(columns, name)) return name;
  }
  return "file_label";
}

}  // namespace leanset::roles
