#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "io/read.hpp"
#include "leanset/table.hpp"

namespace leanset {

struct WantedFeature {
  std::string name;
  bool is_numeric = true;
  /// If given, in rising order, a number is read as the first of these that is not less, or else as
  /// the largest double. That spares sorting numbers that will only be binned.
  std::optional<std::vector<double>> round_up_to;
};

/// Reads new rows the way that the training data was read, in this process alone and a bounded
/// piece at a time, so that it can sit in a pipe. Columns are matched by name, in any order, and
/// those that are not wanted are passed over.
class RowStream {
 public:
  /// Reads the first file's header. Of `options`, only the label, the missing words, the encoding
  /// and the head count.
  RowStream(const std::vector<std::string>& paths, const std::vector<WantedFeature>& features,
            const DataSummary& training, const ReadOptions& options);
  ~RowStream();

  /// Whether the first file has a label column.
  bool has_labels() const;

  /// The next rows, at least one, in input order; nothing after the last. The table has the wanted
  /// features, with dictionaries of its own. Its classes are the training classes, then the unseen
  /// ones among its rows. A row without a label has `no_class`.
  std::optional<Table> next();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace leanset
