#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "leanset/context.hpp"
#include "leanset/data.hpp"
#include "leanset/results.hpp"
#include "leanset/table.hpp"

namespace leanset {

struct FeatureSchema {
  std::string name;
  FeatureKind kind = FeatureKind::numeric;
  /// A categorical feature's values, in the order of their codes, from code 1.
  Array<std::string> categories;
  /// As Column::declared.
  bool declared = false;
  /// A number of this magnitude or more is read as infinite, and so as missing.
  double absurd_limit = std::numeric_limits<double>::infinity();
};

/// What it takes to read more rows in the same way. Rows that are read by the schema of a table
/// conform to that table (see Table).
struct Schema {
  std::vector<FeatureSchema> features;
  /// Empty if the input had no label column.
  std::string label;
  /// The column that gives the label where `label` has none.
  std::string coarse_label;
  std::vector<std::string> classes;
  bool has_normal_class = false;
  ClassMapping class_mapping;
  /// All of the first file's, in its order. They name the columns of files that have no header.
  std::vector<std::string> columns;
  std::string encoding;
  std::vector<std::string> missing_words;
  /// As in Table.
  std::size_t further_normal_classes = 0;
  /// As in DataSummary.
  bool label_from_file = false;
  std::vector<std::string> renamed;
};

/// Where a table's rows came from. It keeps the input's columns in memory alive, and a temporary
/// copy of standard input.
struct RowOrigin;

/// A whole input. The table has `source_rows`, and its rows are in input order.
struct DataTable {
  Table table;
  Schema schema;
  DataSummary summary;
  std::shared_ptr<const RowOrigin> origin;
};

struct TableOptions {
  ReadOptions reading;
  /// Rows without a label stay, with `no_class`, and `Learner::fit` passes over them.
  /// The labelled rows alone decide the features and classes, and one class is enough. If no row
  /// has a label, all rows decide. The label column is never guessed from its place.
  bool keep_unlabelled = false;
};

/// Reads the input as every workflow does. MPI ranks all make the call, and the first gets the
/// rows.
DataTable read(const Input& input, const TableOptions& options = {}, const Context& context = {});

/// Reads every row by a schema. Columns are matched by name, in any order, and the label may be
/// absent. Of `options`, only these members are used: `label`, `label_from_file`, `rename`,
/// `missing`, `encoding` and `head`.
DataTable read_new_rows(const Schema& schema, const Input& input, const ReadOptions& options = {},
                        const Context& context = {});

/// The schema of the features that a reduction kept, as they are before binning.
Schema schema_of(const Results& reduction);

/// "file:line" of the row at a position of the input. A row in memory has its position for a line.
std::string source_of(const DataTable& data, std::int64_t source_row);

struct WriteRowsOptions {
  /// It ends in .csv or .csv.gz, or is "-" for standard output.
  std::string export_path;
  /// Each has a cell for each chosen row, in the order of `source_rows`. It follows the input's
  /// columns, or replaces the one of the same name.
  std::vector<InputColumn> added = {};
};

/// Writes the rows at these positions of the input, in input order, with every column that they
/// have there. It reads the input again, and throws an Error if that has changed.
void write_rows(const DataTable& data, std::span<const std::int64_t> source_rows,
                const WriteRowsOptions& options, const Context& context = {});

}  // namespace leanset
