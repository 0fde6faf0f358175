#pragma once

#include <span>

#include "io/coding/coder.hpp"
#include "io/coding/kinds.hpp"
#include "leanset/rows.hpp"
#include "parallel/communicator.hpp"
#include "parallel/monitor.hpp"

// New rows are read by a Schema in two steps: a plan before their cells are coded, and their
// dictionaries and classes after.

namespace leanset::io {

/// The schema of a table, given the summary of its input.
Schema make_schema(const Table& table, const DataSummary& summary);

/// With the schema's renamings, and its encoding and missing words where the options have none.
ReadOptions conforming_options(const Schema& schema, ReadOptions options);

Plan plan_conforming(const Schema& schema, const ReadOptions& options);

/// Completes the header, and binds it. A label that the options name replaces the plan's.
Binding bind_conforming(Plan plan, Header& header, const ReadOptions& options, bool needs_label);

/// Throws an Error for the columns whose cells do not fit their kind. `columns` are as for
/// ColumnFaults::refuse.
void require_conforming(const Communicator& comm, const RawTable& raw, StrayWords words,
                        std::span<const std::string> columns = {});

/// `counts` has the absurd cells that new rows had in each feature.
void note_absurd_cells(const Schema& schema, std::span<const std::int64_t> counts,
                       Monitor& monitor);

struct NewLabels {
  /// It is categorical.
  Column column;
  /// The schema's, with any normal labels that only these rows have.
  ClassMapping mapping;
};

/// Gives `table` the raw table's features and labels. Categorical dictionaries and the classes
/// start with the schema's. A feature that has `rounded_numbers` takes them as its dictionary (see
/// settle_rounded_up).
NewLabels settle_conforming(const Communicator& comm, const Schema& schema, const Plan& plan,
                            RawTable& raw, Table& table,
                            std::span<const Array<double>> rounded_numbers = {});

}  // namespace leanset::io
