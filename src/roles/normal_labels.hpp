#pragma once

#include <cstdint>
#include <set>
#include <span>
#include <string>
#include <string_view>

#include "roles/plan.hpp"

// Which labels are not attacks.

namespace leanset::roles {

/// A spelling in the label column, and how many rows have it.
struct Label {
  std::string text;
  std::int64_t rows = 0;
  /// Only rows of batches have it, so an analyst typed it.
  bool is_typed = false;
  /// The coarse label that nearly all its rows have, if there is one.
  std::string coarse = {};
};

/// Labels, each as `key_of` gives it.
using Keys = std::set<std::string>;

/// Such as "normal", "BenignTraffic" or "no attack".
bool is_normal_name(std::string_view label);

/// Whether it is 0, 1, false or true.
bool is_flag_value(std::string_view label);

/// Those of a column's values that are normal by their names, by the layout, or as the 0 of 0 and
/// 1. In a column such as `is_benign`, that is the 1.
Keys normal_values(std::span<const std::string> values, std::string_view column,
                   const Layout* layout = nullptr);

/// The labels that are `known` to be normal, and those that their coarse label shows to be. The
/// coarse label of a known attack shows nothing.
Keys add_normal_by_coarse(Keys known, const Keys& attacks, std::span<const Label> labels,
                          std::string_view coarse_column);

}  // namespace leanset::roles
