#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "export/row_copy.hpp"
#include "export/text_file.hpp"
#include "parallel/communicator.hpp"

namespace leanset {

/// Passes every row of an input on as CSV, with further cells after its own. The rows come in
/// rounds, and the ranks' shares of a round lie end to end. Each rank formats its own, and the root
/// writes them. All ranks make every call together, but for `add_rows`.
class ExtendedRowWriter {
 public:
  /// `columns` are those of all the input's tables. One that has the name of an `added` column is
  /// left out.
  ExtendedRowWriter(const Communicator& comm, const std::string& path, bool overwrite,
                    CopiedColumns columns, const io::Names& added);

  void begin_table(const io::Header& header);
  void add_rows(const io::ColumnBatch& batch);
  /// `append_cells(row, text)` gives the further cells of one of this rank's rows of the round.
  void end_round(const std::function<void(std::size_t row, std::string& text)>& append_cells);
  /// Until this returns there is no file under the path.
  void finish();

 private:
  Communicator comm_;
  CopiedColumns columns_;
  /// Those of `columns_` that are written.
  std::vector<std::size_t> kept_;
  std::vector<std::string> empty_cells_;
  std::optional<RowCopier> copier_;
  /// The round's rows as they came, and where each ends.
  std::string rows_;
  std::vector<std::size_t> ends_;
  std::string lines_;
  /// On the root.
  std::optional<TextFile> sink_;
};

}  // namespace leanset
