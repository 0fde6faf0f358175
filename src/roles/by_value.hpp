#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "leanset/table.hpp"
#include "parallel/communicator.hpp"
#include "roles/finding.hpp"
#include "roles/plan.hpp"

// What a column's values say of its role. All ranks make each call together, each with its own
// rows, and all get the same findings. A `label` is the categorical column that gives the classes.

namespace leanset::roles {

/// With fewer rows than this, a column's values prove nothing about its role.
inline constexpr std::int64_t fewest_to_judge = 20;

struct WordCount {
  std::string_view word;
  std::int64_t rows = 0;
};

/// Finds addresses, times, file names, ids and free text. It takes words in any order, and not a
/// Column, so that the ranks need not unite the dictionary of a column in which every row has its
/// own word.
std::optional<Finding> judge_words(const Communicator& comm, const std::string& column,
                                   std::span<const WordCount> words);

/// The input's first column, if it counts the rows.
Findings find_row_numbers(const Communicator& comm, const Plan& plan, const Table& table);

/// The features that are equal in every row to an earlier one, or to the label if there is one.
Findings find_copies(const Communicator& comm, const Plan& plan, const Table& table,
                     const Column* label, bool label_is_numbers);

/// How many different values each column has, up to `cap`.
std::vector<std::size_t> count_different(const Communicator& comm,
                                         const std::vector<Column>& columns, std::size_t cap);

bool is_address(std::string_view value);

}  // namespace leanset::roles
