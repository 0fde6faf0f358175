#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/coding/column_builder.hpp"
#include "parallel/communicator.hpp"

namespace leanset::io {

/// The columns that cannot be read as they are. They are refused together, so that one more run is
/// enough. All ranks make each call together, and have the same faults.
class ColumnFaults {
 public:
  explicit ColumnFaults(const Communicator& comm) : comm_(comm) {}

  /// Points to the earliest of the ranks' cells, if any has one. `cause` has {} for that cell.
  void add(const ColumnBuilder& column, const std::optional<LocatedCell>& cell,
           std::string_view cause);
  /// For a column that would be sound if its words were missing cells.
  void add_words(const ColumnBuilder& column, std::string_view cause);

  /// Throws an Error if there are any, with the options that would mend them all. `columns` are
  /// those that options can name, and none if the caller has no such options.
  void refuse(std::span<const std::string> columns = {}) const;

 private:
  struct Fault {
    std::string column;
    std::string place;
    std::string cause;
    /// The column's words. Each rank gives at most one more than a message lists.
    Names words;
  };

  std::string describe() const;
  std::string advise_missing() const;

  const Communicator& comm_;
  std::vector<Fault> faults_;
};

}  // namespace leanset::io
