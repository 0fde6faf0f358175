#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>

#include "io/source.hpp"
#include "leanset/data.hpp"
#include "parallel/communicator.hpp"

namespace leanset::io {

/// What summaries and messages call the columns in memory.
inline constexpr const char* memory_name = "the table in memory";

/// Every rank has all the columns, which must outlive the source.
std::unique_ptr<Source> open_memory_source(const Communicator& comm,
                                           std::span<const InputColumn> columns,
                                           const SourceOptions& options);

/// Refuses a column that has another number of cells, or a code outside its values.
void check_cells(const InputColumn& column, std::size_t rows);

/// A cell as text. A missing one is empty.
std::string text_of_cell(const InputColumn& column, std::size_t row);

}  // namespace leanset::io
