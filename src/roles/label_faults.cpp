#include "roles/label_faults.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "base/count_text.hpp"
#include "base/number_text.hpp"
#include "base/option_name.hpp"
#include "base/text.hpp"
#include "leanset/error.hpp"
#include "roles/by_name.hpp"
#include "roles/by_value.hpp"
#include "roles/file_labels.hpp"
#include "roles/label_column.hpp"
#include "roles/renaming.hpp"

namespace leanset::roles {
namespace {

constexpr std::size_t most_likely_classes = 50;

bool has_normal_word(const Column& column) {
  return column.words.size() <= most_classes && std::ranges::any_of(column.words, is_normal_name);
}

/// The likeliest first.
Names label_candidates(const Communicator& comm, const Plan& plan,
                       const std::vector<Column>& features) {
  Names likely;
  for (const Finding& finding : plan.left_out) {
    if (finding.kind == FindingKind::second_label) likely.push_back(finding.column);
  }
  const std::vector<std::size_t> counts = count_different(comm, features, most_likely_classes + 1);
  std::multimap<std::tuple<bool, bool, std::size_t>, std::string> ranked;
  for (std::size_t index = 0; index < features.size(); ++index) {
    const Column& column = features[index];
    if (counts[index] < 2 || counts[index] > most_likely_classes) continue;
    const bool has_sign = has_normal_word(column) || suits_last_label(column.name);
    ranked.emplace(std::tuple(!has_sign, column.is_numeric(), counts[index]), column.name);
  }
  for (const auto& [rank, name] : ranked) likely.push_back(name);
  return likely;
}

std::string remedy(const Plan& plan, const Names& candidates) {
  const std::string text =
      candidates.empty()
          ? fmt::format("no other column is a candidate for {}", option_name("label"))
          : fmt::format("candidates for {} are {}", option_name("label"), shown_list(candidates));
  return plan.label_basis >= LabelBasis::no_header ? text + ". " + offer_label_from_file() : text;
}

bool is_protocol_or_state(const Label& label) {
  return is_among(
      " tcp udp icmp icmpv6 arp igmp sctp http https dns ssh ftp smtp sf s0 rej rsto rstr con fin "
      "int req rst ",
      key_of(label.text));
}

}  // namespace

void refuse_label(const Communicator& comm, const Plan& plan, const std::vector<Column>& features,
                  std::string_view fault) {
  if (plan.labels_by_file()) {
    throw Error(fmt::format("{}: the label that the files' names give {}",
                            option_name("label-from-file"), fault));
  }
  throw Error(fmt::format("{}: column {} is no usable class label, as it {}; {}", plan.input,
                          shown(plan.label), fault,
                          remedy(plan, label_candidates(comm, plan, features))));
}

bool is_in_doubt(const std::vector<Label>& labels, const Plan& plan) {
  return (plan.label_basis == LabelBasis::unusual_name ||
          plan.label_basis >= LabelBasis::no_header) &&
         std::ranges::none_of(labels, is_normal_name, &Label::text);
}

void require_evident_label(const Communicator& comm, const std::vector<Label>& labels,
                           const Plan& plan, bool all_numbers, const std::vector<Column>& features,
                           const Names& inputs) {
  if (plan.label_basis < LabelBasis::no_header || !is_in_doubt(labels, plan)) return;
  const bool has_header = plan.label_basis == LabelBasis::last;
  const bool are_flags = std::ranges::all_of(labels, is_flag_value, &Label::text);
  const auto is_normal_file = [](const std::string& input) {
    const Names name = {input.substr(input.rfind('/') + 1)};
    return is_normal_name(label_files({&name, 1}, {}).labels.front());
  };
  const char* cause = nullptr;
  if (has_header && (all_numbers || are_flags)) {
    cause = "holds no names of classes";
  } else if (is_feature_name(plan.label) ||
             2 * std::ranges::count_if(labels, is_protocol_or_state) > std::ssize(labels)) {
    cause = "looks like a feature of traffic";
  } else if (!are_flags && std::ranges::any_of(inputs, is_normal_file)) {
    cause = "has no normal class, though a file is named for one";
  } else if (std::ranges::any_of(features, has_normal_word)) {
    cause = "has no normal class, though another column has";
  }
  if (cause == nullptr) return;
  Names likely = label_candidates(comm, plan, features);
  likely.push_back(plan.label);
  throw Error(fmt::format("{}: no column has a label's usual name, and the last, {}, {}; {}",
                          plan.input, shown(plan.label), cause, remedy(plan, likely)));
}

std::string fault_in_numbers(const Communicator& comm, std::span<const double> numbers) {
  const auto is_fraction = [](double number) { return std::isfinite(number) && !is_whole(number); };
  return comm.sum(std::ranges::any_of(numbers, is_fraction)) > 0 ? "is continuous" : "";
}

std::string fault_in_labels(const std::vector<Label>& labels, const Plan& plan, bool all_numbers,
                            std::int64_t rows) {
  const auto count = std::ssize(labels);
  if (labels.size() > most_classes) {
    return fmt::format("has {} different values, and the limit is {} classes", format_count(count),
                       format_count(most_classes));
  }
  const bool is_text = plan.label_kind == Kind::text || plan.label_kind == Kind::date;
  // A batch is chosen to hold many classes in few rows.
  const bool is_chosen = plan.is_reduced || std::ranges::any_of(labels, &Label::is_typed);
  const bool hardly_repeats = plan.label_kind != Kind::nominal && !is_chosen && 2 * count > rows &&
                              (rows >= fewest_to_judge || is_text);
  const bool is_a_count = plan.label_basis >= LabelBasis::unusual_name && all_numbers &&
                          labels.size() > most_likely_classes;
  return hardly_repeats || is_a_count ? fmt::format("has {} different values in {} rows",
                                                    format_count(count), format_count(rows))
                                      : "";
}

}  // namespace leanset::roles
