#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "leanset/table.hpp"

namespace leanset {

enum class FeatureKind { numeric, nominal };
inline constexpr std::array<std::string_view, 2> feature_kind_names{"numeric", "nominal"};

/// Text cells, as places in a list of values. A negative code is a missing cell.
struct CategoryCodes {
  Array<std::int32_t> codes;
  Array<std::string> values;
};

/// Cells that the caller holds in another form, and converts a few thousand at a time. `read`
/// fills `cells` from row `first` on. Several threads may call it at once.
template <class Cell>
struct CellReader {
  std::size_t rows = 0;
  std::function<void(std::size_t first, std::span<Cell> cells)> read;

  std::size_t size() const { return rows; }
};

/// As CategoryCodes.
struct CategoryReader {
  CellReader<std::int32_t> codes;
  Array<std::string> values;
};

/// A column in the caller's memory. Its cells mean what they would in a CSV file: NaN and "NA" are
/// missing, and "80" is a number. An Array can view memory that it does not own, so nothing need be
/// copied.
struct InputColumn {
  std::string name;
  std::variant<Array<double>, Array<std::int64_t>, Array<std::string>, CategoryCodes,
               CellReader<double>, CellReader<std::int64_t>, CellReader<std::string>,
               CategoryReader>
      cells;
};

/// Rows to read as one table.
struct Input {
  /// Files or folders. "-" is standard input.
  std::vector<std::string> files;
  /// Rows in memory, which follow those of the files. Each MPI rank gives all of them.
  std::vector<InputColumn> columns = {};

  bool empty() const { return files.empty() && columns.empty(); }
};

/// One name, or several.
struct NameList : std::vector<std::string> {
  using vector::vector;
  NameList(const char* name) : NameList(std::string(name)) {}
  NameList(const std::string& name) : vector(name.empty() ? 0 : 1, name) {}
};

/// A column is given by its name, loosely, or by its number from 1.
struct ReadOptions {
  std::string label;
  std::vector<std::string> drop;
  std::vector<std::string> keep;
  std::vector<std::string> nominal;
  /// Further words that stand for a missing cell.
  std::vector<std::string> missing;
  std::optional<std::int64_t> head;
  /// "raw", "family", "binary" or the path of a map. If empty, the layout's default.
  std::string classes;
  /// The classes that are not attacks. If empty, their names or a coarse label tell.
  NameList normal;
  std::string encoding;
  /// At most one of these. The column becomes the table's only metadata column, and is not a
  /// feature. For `order_by` it is numeric, with dates as seconds, and "date,time" joins two.
  std::string order_by;
  std::string group_by;
  /// How much input a rank takes at a time. No result depends on it.
  std::size_t block_bytes = 1 << 20;
  /// The name of a row's file or folder is its label.
  bool label_from_file = false;
  /// Each is "OLD=NEW", and holds in every file that has such a column. The other options take the
  /// new name.
  std::vector<std::string> rename;
  /// A feature that some file lacks is left out, be that a file of training, test or new rows.
  bool shared_columns = false;
};

/// Where the test rows come from. At most one of these is given.
struct TestRows {
  Input input;
  /// The share of each class to test on, such as "30%". The rest is trained on.
  std::string holdout;

  bool empty() const { return input.empty() && holdout.empty(); }
};

/// How labels become classes. Labels match whatever their letter case and surrounding spaces.
struct ClassMapping {
  /// `labels[i]` belongs to `classes[i]`.
  std::vector<std::string> labels;
  std::vector<std::string> classes;
  /// The class of any other label. If empty, each is a class of its own.
  std::string others;
};

/// What was read. It is the same on every rank.
struct DataSummary {
  std::vector<std::string> input_names;
  std::vector<std::int64_t> input_sizes;
  std::vector<std::string> input_checksums;
  std::int64_t rows = 0;
  std::int64_t unlabelled_rows = 0;
  std::string label;
  std::vector<std::string> classes;
  std::vector<Weight> class_counts;
  /// So many of the first classes are not attacks.
  std::size_t normal_classes = 0;
  std::vector<std::string> features;
  std::vector<std::string> left_out;
  std::vector<std::string> left_out_reasons;
  /// The known data set whose columns these are, if any.
  std::string layout;
  /// For each feature. They are among its missing cells.
  std::vector<std::int64_t> infinite_cells;
  /// For each feature, those of its infinite cells that were absurdly large numbers, and its
  /// FeatureSchema::absurd_limit. Both are empty if they come from an older archive.
  std::vector<std::int64_t> absurd_cells;
  std::vector<double> absurd_limits;
  /// The rows that were left out for having no time in `ReadOptions::order_by`.
  std::int64_t untimed_rows = 0;
  /// Whether the input has more rows than `ReadOptions::head` let in.
  bool was_cut = false;
  /// The column that tells when a row was seen, if it was looked for and there is one.
  std::string time_column;
  /// The labelled rows that `pick` marked as drawn at random, and those that it chose otherwise.
  std::int64_t random_rows = 0;
  std::int64_t picked_rows = 0;
  /// Whether the test rows were those drawn at random.
  bool tests_on_random_rows = false;

  // What it takes to read more files in the same way.
  /// All of the first file's, in its order. They also name the columns of files with no header.
  std::vector<std::string> columns;
  /// The column that gives the label where `label` has none.
  std::string coarse_label;
  ClassMapping class_mapping;
  std::string encoding;
  std::vector<std::string> missing_words;
  /// As in ReadOptions. If the files' names are the labels, `label` is the column that exports add.
  bool label_from_file = false;
  std::vector<std::string> renamed;
};

/// What was read from `TestRows::input`.
struct TestDataSummary : DataSummary {};

/// A label that test rows have and no training row has. Its class may be known all the same, as the
/// family of a new attack is.
struct UnseenLabel {
  std::string label;
  std::string class_name;
  Weight test_rows = 0;
};
/// The commonest first.
using UnseenLabels = std::vector<UnseenLabel>;

}  // namespace leanset
