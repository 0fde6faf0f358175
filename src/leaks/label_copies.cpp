// One column decides another if knowing it avoids nearly all the errors of always naming the
// other's commonest value. That share is Goodman and Kruskal's lambda. The label decides a coarser
// copy, and a finer copy decides the label.

#include "leaks/label_copies.hpp"

#include <algorithm>
#include <set>

#include "base/names.hpp"
#include "leaks/rules.hpp"

namespace leanset::leaks {
namespace {

using roles::FindingKind;

struct Standard {
  /// The share of the errors that may remain.
  double tolerance = 0;
  /// Whether enough rows must bear it out. A sample is not asked for that.
  bool needs_support = true;
};

bool decides(const Counts& counts, auto from, auto to, Standard standard) {
  if (counts.empty()) return false;
  std::vector<Count> top(std::ranges::max(counts, {}, from).*from + 1);
  std::vector<Weight> totals(std::ranges::max(counts, {}, to).*to + 1);
  Weight rows = 0;
  for (const Count& count : counts) {
    if (count.weight > top[count.*from].weight) top[count.*from] = count;
    totals[count.*to] += count.weight;
    rows += count.weight;
  }
  const auto commonest = std::ranges::max_element(totals);
  const Weight baseline = rows - *commonest;
  Weight errors = rows;
  // Support counts only the rows that are evidence. A value's first row always agrees with itself,
  // and rows with the commonest `to` would agree by chance.
  Weight support = 0;
  for (const Count& count : top) {
    errors -= count.weight;
    if (count.weight > 0 && count.*to != commonest - totals.begin()) support += count.weight - 1;
  }
  return baseline > 0 && errors <= standard.tolerance * baseline &&
         (!standard.needs_support || support >= std::max(fewest_on_a_side - 1, baseline / 2));
}

bool label_decides_value(const Counts& counts, Standard standard) {
  return decides(counts, &Count::label, &Count::code, standard);
}

bool value_decides_label(const Counts& counts, Standard standard) {
  return decides(counts, &Count::code, &Count::label, standard);
}

Counts merge_labels(const Counts& counts, auto group_of_label) {
  Counts merged;
  for (std::size_t first = 0; Count count : counts) {
    count.label = group_of_label(count.label);
    if (!merged.empty() && merged.back().code != count.code) first = merged.size();
    const auto same =
        std::ranges::find(merged.begin() + first, merged.end(), count.label, &Count::label);
    if (same == merged.end()) {
      merged.push_back(count);
    } else {
      same->weight += count.weight;
    }
  }
  return merged;
}

Counts by_class(const LabelledRows& rows, const Counts& counts) {
  return merge_labels(counts, [&](ClassId label) { return rows.class_of_label[label]; });
}

bool is_attack(const LabelledRows& rows, ClassId label) {
  return rows.normal_classes > 0 && rows.class_of_label[label] >= rows.normal_classes;
}

bool words_copy_label(const LabelledRows& rows, const Counts& counts, Standard standard) {
  const auto side = [&](ClassId label) { return is_attack(rows, label) ? 1 : 0; };
  return label_decides_value(counts, standard) || value_decides_label(counts, standard) ||
         value_decides_label(by_class(rows, counts), standard) ||
         value_decides_label(merge_labels(counts, side), standard);
}

/// Each attack was run in one capture, or each capture has one attack. KDD's protocol misses the
/// first by 3 rows in 1,000, so no error is allowed.
bool tells_attacks_apart(const LabelledRows& rows, Counts counts, bool needs_support) {
  std::erase_if(counts, [&](const Count& count) { return !is_attack(rows, count.label); });
  const Standard standard{0, needs_support};
  return label_decides_value(counts, standard) ||
         value_decides_label(by_class(rows, counts), standard);
}

/// Without the values that only attacks have.
Counts shared_with_normal_rows(const LabelledRows& rows, Counts counts) {
  std::set<Code> normal;
  for (const Count& count : counts) {
    if (!is_attack(rows, count.label)) normal.insert(count.code);
  }
  std::erase_if(counts, [&](const Count& count) { return !normal.contains(count.code); });
  return counts;
}

bool has_normal_label(const LabelledRows& rows, const Column& column) {
  std::set<std::string> normal;
  for (std::size_t label = 0; label < rows.class_of_label.size(); ++label) {
    if (rows.rows_of_label[label] > 0 && rows.normal_classes > 0 && !is_attack(rows, label)) {
      normal.insert(loose_name(rows.table.classes[label]));
    }
  }
  return std::ranges::any_of(column.words, [&](const std::string& word) {
    const std::string name = loose_name(word);
    // A 0 or a dash may stand for anything.
    return name.size() > 1 && normal.contains(name);
  });
}

std::optional<FindingKind> judge_words(const LabelledRows& rows, const Column& column,
                                       const Counts& counts, const ValueProfile& profile,
                                       NameSays name) {
  const bool names_normal_class = has_normal_label(rows, column);
  const bool may_measure =
      name.category || (name.quantity && profile.values <= 2) || profile.has_traffic_words;
  if (may_measure && !names_normal_class) return std::nullopt;
  // Some labels may have been corrected since the column was written. KDD's service leaves 4%.
  if (words_copy_label(rows, counts, {names_normal_class ? 0.1 : 0.02})) {
    return FindingKind::second_label;
  }
  if (!may_measure && tells_attacks_apart(rows, counts, true) &&
      tells_attacks_apart(rows, shared_with_normal_rows(rows, counts), true)) {
    return FindingKind::capture;
  }
  return std::nullopt;
}

/// As an encoder numbers classes. pandas gives a missing one -1, and LIBSVM the second of two.
bool is_numbering(const ValueProfile& profile) {
  return (profile.is_consecutive() && std::abs(profile.numbers.front()) <= 1) ||
         profile.numbers == std::vector{-1.0, 1.0};
}

bool has_traffic_numbers(const ValueProfile& profile) {
  return 2 * std::ranges::count_if(profile.numbers, is_traffic_number) >=
         std::ssize(profile.numbers);
}

/// One digit in all normal rows and another in all attacks, as where 2 is benign and 4 malicious.
/// Larger numbers may be a size or a time to live.
bool is_flag_for_attack(const LabelledRows& rows, const Counts& counts,
                        const ValueProfile& profile) {
  const auto side = [&](ClassId label) { return is_attack(rows, label) ? 1 : 0; };
  return profile.values == 2 && profile.numbers.size() == 2 && profile.is_whole() &&
         profile.numbers.front() > -10 && profile.numbers.back() < 10 &&
         !has_traffic_numbers(profile) && label_decides_value(merge_labels(counts, side), {});
}

/// For numbers that the label decides.
bool are_coarser_codes(const LabelledRows& rows, const Counts& counts, const ValueProfile& profile,
                       NameSays name) {
  // Three classes may well send 1, 2 and 3 packets.
  if (is_numbering(profile) && profile.values >= 4) return true;
  if (name.quantity) return false;
  if (is_numbering(profile) || is_flag_for_attack(rows, counts, profile)) return true;
  // A measurement may have a usual value, and others in an attack or two.
  return profile.values >= 3 && 2 * profile.most_labels <= counts.size() &&
         !has_traffic_numbers(profile);
}

/// For numbers that decide the labels of the counts.
bool are_finer_codes(const Counts& counts, const ValueProfile& profile) {
  constexpr std::size_t few_for_a_label = 4;
  std::vector<std::size_t> values_of_label(std::ranges::max(counts, {}, &Count::label).label + 1);
  std::size_t stretches = 0;
  for (std::size_t at = 0; at < counts.size(); ++at) {
    ++values_of_label[counts[at].label];
    stretches += at == 0 || counts[at].label != counts[at - 1].label ? 1 : 0;
  }
  std::erase(values_of_label, 0);
  const std::size_t labels = values_of_label.size();
  const bool are_few = profile.values <= few_for_a_label * labels;
  if (!is_numbering(profile)) {
    return are_few && labels >= 3 && profile.is_whole() && !has_traffic_numbers(profile);
  }
  // A measurement gives each label a range of its own, with several values.
  return are_few || stretches > labels || std::ranges::min(values_of_label) == 1;
}

bool are_codes(const LabelledRows& rows, const Counts& counts, const ValueProfile& profile,
               NameSays name) {
  if (name.category || profile.values > most_codes) return false;
  // A few scripted attacks may each have one packet size, which looks like a code. That is unlikely
  // with normal traffic, or with many labels.
  const auto labels = std::ranges::count_if(rows.rows_of_label, [](Weight one) { return one > 0; });
  const bool is_varied = profile.rows >= 100 && (rows.normal_classes > 0 || labels > 4);
  if (!is_numbering(profile) && !is_varied) return false;
  if (label_decides_value(counts, {})) return are_coarser_codes(rows, counts, profile, name);
  if (name.quantity) return false;
  const Counts classes = by_class(rows, counts);
  return (value_decides_label(counts, {}) && are_finer_codes(counts, profile)) ||
         (value_decides_label(classes, {}) && are_finer_codes(classes, profile));
}

}  // namespace

bool may_copy_label(const LabelledRows& rows, const Column& column, const Counts& sample) {
  if (!column.is_numeric()) {
    return words_copy_label(rows, sample, {0.5, false}) || tells_attacks_apart(rows, sample, false);
  }
  const Standard exact{0, false};
  return label_decides_value(sample, exact) || value_decides_label(sample, exact) ||
         value_decides_label(by_class(rows, sample), exact);
}

std::optional<FindingKind> judge_copy(const LabelledRows& rows, const Column& column,
                                      const Counts& counts, const ValueProfile& profile,
                                      NameSays name) {
  if (profile.numbers.empty()) return judge_words(rows, column, counts, profile, name);
  if (are_codes(rows, counts, profile, name)) return FindingKind::second_label;
  return std::nullopt;
}

}  // namespace leanset::leaks
