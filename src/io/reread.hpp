#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>

#include "io/origin.hpp"

namespace leanset::io {

using RowUse = std::function<void(const ColumnBatch& batch, std::size_t row)>;
/// Says what to do with the rows of one of RowOrigin::tables.
using TableUse = std::function<RowUse(std::size_t table, const Header& header)>;

/// Gives the rows at these rising positions again, on the calling thread. It throws an Error if the
/// input has changed, and Stopped after a yes from `should_stop`, which may be empty.
void reread_rows(const RowOrigin& origin, std::span<const std::int64_t> positions,
                 const TableUse& use_table, const std::function<bool()>& should_stop);

/// Gives `use` the header of each table in a file.
void read_headers(const FileLocation& file, const SourceOptions& options,
                  const std::function<void(Header&)>& use);

}  // namespace leanset::io
