#include "roles/by_name.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "base/names.hpp"
#include "base/text.hpp"
#include "roles/layouts.hpp"

namespace leanset::roles {
namespace {

// Sets of words are written as one string, with a space on both sides of each word.
using Words = std::string_view;

/// It fits a name that has one of `needs`, one of `also_needs`, and no words but these and
/// `allows`.
struct Rule {
  FindingKind kind;
  Words needs;
  Words also_needs;
  Words allows;
};

constexpr Words any_word = "*";
constexpr Words hosts =
    " src source dst dest destination orig resp client server remote local external internal host "
    "id s d v 4 6 eth ether ipv from to sender receiver target attacker victim next hop ";
constexpr Words moments =
    " frame event log record capture unix utc local created at ms msec millis milliseconds us ns "
    "sec seconds s of ";

constexpr std::array rules = {
    Rule{FindingKind::row_number, " index idx rownum rowid rownumber unnamed ", "",
         " row level 0 1 "},
    Rule{FindingKind::row_number, " row record line serial sr sl frame ", " no nr num number ", ""},
    Rule{FindingKind::row_number, " row no ", "", ""},
    Rule{FindingKind::address,
         " ip addr address mac srcip dstip destip ipaddr ipaddress srcaddr "
         "dstaddr saddr daddr smac dmac srcmac dstmac sourceip destinationip ",
         "", hosts},
    Rule{FindingKind::address, " orig resp ", " h ", " id "},
    Rule{FindingKind::source_port, " sport srcport sourceport srcpt srcprt spt ", "",
         " tcp udp l 4 "},
    Rule{FindingKind::source_port, " src source orig client s ", " port p pt prt ",
         " id tcp udp sctp l 4 transport layer number num no post nat napt "},
    Rule{FindingKind::timestamp, " timestamp datetime ", "", any_word},
    Rule{FindingKind::timestamp,
         " time ts date stamp epoch stime ltime starttime endtime lasttime ", "", moments},
    Rule{FindingKind::timestamp, " start end first last ",
         " time ts date seen switched milliseconds ", " flow bidirectional src dst 2 ms utc "},
};

constexpr Rule label_rule = {
    FindingKind::second_label,
    " label labels lbl attack class subclass multiclass category subcategory target malicious "
    "benign intrusion anomaly outcome ",
    "",
    " is sub cat type name family binary multi traffic tool number id flag code level detailed "
    "description enc encode encoded encoding coded le num numeric numerical no int integer bin "
    "bool idx index str text map mapped true orig original new y 0 1 2 3 4 5 "};

// In order of preference: names of fine labels come before those of coarse or vague ones.
constexpr std::array<Words, 4> usual_labels = {
    " attackcat attackcategory attacktype attackname detailedlabel ", " label class labels ",
    " attack target category outcome classlabel ", " y isattack malicious anomaly "};

bool fits(const Rule& rule, const std::vector<std::string>& words) {
  const auto has_one_of = [&](Words set) {
    return std::ranges::any_of(words, [&](const auto& word) { return is_among(set, word); });
  };
  const auto is_allowed = [&](const std::string& word) {
    return is_among(rule.needs, word) || is_among(rule.also_needs, word) ||
           is_among(rule.allows, word);
  };
  return has_one_of(rule.needs) && (rule.also_needs.empty() || has_one_of(rule.also_needs)) &&
         (rule.allows == any_word || std::ranges::all_of(words, is_allowed));
}

// Elsewhere, a column called "type" may be anything.
bool names_type_of_label(const Heading& heading, std::size_t column) {
  return column > 0 && is_among(" type family threat ", loose_name(heading.fields[column].name)) &&
         is_among(usual_labels[1], loose_name(heading.fields[column - 1].name));
}

const char* adder_of(Added added) {
  if (added == Added::by_pick) return "pick";
  if (added == Added::by_predict) return "predict";
  return added == Added::by_analyst ? "an analyst" : nullptr;
}

}  // namespace

std::vector<std::string> words_of(std::string_view name) {
  const auto upper = [](char c) { return c >= 'A' && c <= 'Z'; };
  const auto lower = [](char c) { return (c >= 'a' && c <= 'z') || (c & 0x80) != 0; };
  std::vector<std::string> words;
  char before = ' ';
  for (std::size_t at = 0; at < name.size(); before = name[at++]) {
    const char c = name[at];
    if (!upper(c) && !lower(c) && !is_digit(c)) continue;
    const bool ends_capitals = at + 2 < name.size() && lower(name[at + 1]) && lower(name[at + 2]);
    const bool goes_on = is_digit(c) ? is_digit(before)
                         : upper(c)  ? upper(before) && !ends_capitals
                                     : upper(before) || lower(before);
    if (!goes_on) words.emplace_back();
    words.back() += lower_case({&c, 1});
  }
  return words;
}

bool is_among(Words words, std::string_view word) {
  return word.find(' ') == Words::npos && words.find(' ' + std::string(word) + ' ') != Words::npos;
}

std::optional<std::size_t> find_usual_label(std::span<const std::string> names) {
  for (const Words usual : usual_labels) {
    for (std::size_t column = names.size(); column-- > 0;) {
      // Elsewhere than at the end, y is a coordinate.
      const std::string name = loose_name(names[column]);
      if (is_among(usual, name) && (name != "y" || column + 1 == names.size())) return column;
    }
  }
  return std::nullopt;
}

std::optional<Finding> judge_by_name(const Heading& heading, std::size_t column) {
  const Field& field = heading.fields[column];
  const auto found = [&](FindingKind kind) { return usual_finding(field.name, kind); };
  if (const char* const adder = adder_of(field.added)) {
    return Finding{field.name, FindingKind::added, std::string("added by ") + adder};
  }
  if (const Layout* layout = heading.layout) {
    for (const auto& [why, names] : layout->left_out) {
      if (lists(names, field.name)) return layout_finding(field.name, why);
    }
    if (lists(layout->label, field.name) || lists(layout->coarse_label, field.name)) {
      return found(FindingKind::second_label);
    }
  }
  if (field.kind == Kind::date) return found(FindingKind::timestamp);
  if (field.kind == Kind::address) return found(FindingKind::address);
  // pandas and R write the row numbers first, under no name.
  if (field.unnamed && column == 0 && heading.has_names) return found(FindingKind::row_number);
  const std::vector<std::string> words = words_of(field.name);
  for (const Rule& rule : rules) {
    if (fits(rule, words)) return found(rule.kind);
  }
  if (words.empty()) return std::nullopt;
  if (is_label_name(field.name) || names_type_of_label(heading, column)) {
    return found(FindingKind::second_label);
  }
  if (is_among(" id uid uuid guid flowid sessionid ", words.back())) return found(FindingKind::id);
  if (field.is_index) return Finding{field.name, FindingKind::id, "the stored index"};
  if (field.stands_for.empty()) return std::nullopt;
  return layout_finding(field.name, "in the place of this layout's " + field.stands_for);
}

bool may_name_a_class(std::string_view name) {
  return is_among(" attack y malicious anomaly ", loose_name(name));
}

bool is_label_name(std::string_view name) {
  const std::vector<std::string> words = words_of(name);
  return fits(label_rule, words) || (!words.empty() && words.back() == "label");
}

bool is_plain_label_name(std::string_view name) {
  return fits(label_rule, words_of(name));
}

bool is_binary_label_name(std::string_view name) {
  constexpr Rule binary = {
      FindingKind::second_label,
      " label labels class attack target malicious anomaly intrusion benign normal ", "",
      " is binary bin bool flag "};
  return fits(binary, words_of(name));
}

bool names_normal_rows(std::string_view name) {
  constexpr Rule normal = {FindingKind::second_label, " benign normal legit legitimate ", "",
                           " is flag label "};
  return fits(normal, words_of(name));
}

bool suits_last_label(std::string_view name) {
  return is_label_name(name) || names_normal_rows(name) ||
         is_among(" y result verdict threat truth groundtruth gt ", loose_name(name));
}

bool is_feature_name(std::string_view name) {
  constexpr Rule feature = {FindingKind::other_use,
                            " proto protocol service state flag flags dir direction port ", "",
                            " ip tcp l 4 7 app conn dst dest destination type name "};
  return fits(feature, words_of(name)) ||
         std::ranges::any_of(known_layouts(),
                             [&](const Layout& layout) { return lists(layout.nominal, name); });
}

bool is_note_name(std::string_view name) {
  constexpr Rule note = {FindingKind::added,
                         " note notes comment comments remark remarks analyst reviewer labeller "
                         "labeler labelled labeled reviewed checked ",
                         "", " my by on at s name "};
  return fits(note, words_of(name));
}

bool may_be_label(const Heading& heading, std::size_t column) {
  const std::optional<Finding> finding = judge_by_name(heading, column);
  return !finding || (finding->kind == FindingKind::second_label && is_label_name(finding->column));
}

}  // namespace leanset::roles
