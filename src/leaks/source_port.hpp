#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "leaks/vocabulary.hpp"
#include "leanset/table.hpp"
#include "parallel/communicator.hpp"
#include "roles/finding.hpp"

namespace leanset::leaks {

/// The first feature whose values are ports as clients draw them, unless a source port is among the
/// columns that are left out already. All ranks call it together.
std::optional<std::size_t> find_source_port(const Communicator& comm, const roles::Plan& plan,
                                            const Table& shard, std::span<const NameSays> names,
                                            const roles::Findings& left_out);

}  // namespace leanset::leaks
