#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "table/shard.hpp"

namespace leanset {

/// A row as text, whatever its table's dictionaries: its cells, then its class.
using RowText = std::vector<std::string>;

RowText text_of(const std::vector<Column>& columns, std::size_t row);
std::vector<RowText> rows_as_text(const Table& table);
/// The weight of each distinct row.
std::map<RowText, Weight> weigh_rows(const Table& table);

/// Weighted rows of three classes that repeat and conflict: two numeric features, a nominal one
/// and a numeric metadata column, each with at most `values` values. Features have missing cells.
Table repetitive_table(std::uint64_t seed, std::size_t rows, std::size_t values);

/// The table with its rows' positions as source rows, and with every fourth row unlabelled.
Table with_identities(Table table);

/// This rank's rows, cut at random places, with numeric dictionaries of its own.
Shard uneven_shard(const Table& whole, std::uint64_t seed);

}  // namespace leanset
