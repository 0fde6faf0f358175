#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "leanset/array.hpp"
#include "leanset/table.hpp"
#include "parallel/communicator.hpp"
#include "roles/heading.hpp"

// Many data sets have two labels: a fine one with the attack's name, and a coarse one such as 0 or
// 1. Both are categorical columns here. All ranks make each call together.

namespace leanset::roles {

/// Whether it is empty or only dashes, which stand for a name that a row does not have.
bool is_blank_label(std::string_view label);

/// The fine label, but the coarse one in rows whose fine one is blank. Every word occurs in a row.
Column fill_from_coarse(const Communicator& comm, const Column& fine, const Column& coarse);

/// How the two labels go together.
struct Refinement {
  /// For each word of the fine label, the coarse one that nearly all its rows have, or else "".
  Names coarse;
  /// The rows whose coarse label is not the commonest for their fine one.
  std::int64_t stray_rows = 0;
  /// Whether the fine label decides the coarse one, but for a few mistakes.
  bool holds = false;
};

Refinement find_refinement(const Communicator& comm, const Column& fine, const Column& coarse);

}  // namespace leanset::roles
