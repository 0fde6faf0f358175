#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "roles/finding.hpp"
#include "roles/heading.hpp"

// What a column's name, declared type and layout say of its role.

namespace leanset::roles {

/// In lower case: "IPV4_SRC_ADDR" has ipv, 4, src and addr; "pkSeqID" has pk, seq and id.
std::vector<std::string> words_of(std::string_view name);

/// Whether `word` is in the list `words`, which has a space on both sides of each word.
bool is_among(std::string_view words, std::string_view word);

/// The column whose name is the most usual for a label, if any is.
std::optional<std::size_t> find_usual_label(std::span<const std::string> names);

/// Nothing if it may be a feature.
std::optional<Finding> judge_by_name(const Heading& heading, std::size_t column);

/// Whether a label's usual name, such as "attack", is also a usual name of a class.
bool may_name_a_class(std::string_view name);
/// Whether the name alone shows a label, in whatever encoding: `Label_enc`, `attack_num`.
bool is_label_name(std::string_view name);
/// Whether the name says so plainly that the column may be taken for the label wherever it stands:
/// `traffic_category`, `Attack_label`, but not `flow_label`.
bool is_plain_label_name(std::string_view name);
/// Whether the name suits a label that parts all attacks from all normal rows: `label`,
/// `is_attack`.
bool is_binary_label_name(std::string_view name);
/// Whether a 1 in such a column marks a normal row: `is_benign`.
bool names_normal_rows(std::string_view name);
/// Whether a last column with this name is the label, even if it holds numbers: `result`.
bool suits_last_label(std::string_view name);
/// Whether it is the name of a usual categorical feature of traffic: `proto`, `service`.
bool is_feature_name(std::string_view name);
/// Whether the name suits what an analyst writes beside a label: `notes`, `labelled by`.
bool is_note_name(std::string_view name);
/// False if the column would be left out as something other than a label.
bool may_be_label(const Heading& heading, std::size_t column);

}  // namespace leanset::roles
