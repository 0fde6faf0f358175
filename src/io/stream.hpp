#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "leanset/rows.hpp"
#include "leanset/table.hpp"

namespace leanset {

/// Reads new rows by a schema, in this process alone and a bounded
/// piece at a time, so that it can sit in a pipe. Columns are matched by name, in any order, and
/// those that are not its features are passed over.
class RowStream {
 public:
  /// Reads the first file's header. Of `options`, only the label, the missing words, the encoding
  /// and the head count. If a feature has `bin_edges`, in rising order, a number is read as the
  /// first edge that is not less, or else as the largest double. That spares sorting numbers that
  /// will only be binned.
  RowStream(const Input& input, const Schema& schema, const ReadOptions& options,
            const std::vector<std::optional<std::vector<double>>>& bin_edges = {});
  ~RowStream();

  /// Whether the first file has a label column.
  bool has_labels() const;

  /// The next rows, at least one, in input order; nothing after the last. The table has the
  /// schema's features, with dictionaries of its own. Its classes are the schema's, then the unseen
  /// ones among its rows. A row without a label has `no_class`.
  std::optional<Table> next();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace leanset
