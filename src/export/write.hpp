#pragma once

#include <memory>
#include <string>

#include "leanset/table.hpp"
#include "parallel/communicator.hpp"
#include "table/shard.hpp"

namespace leanset {

struct WriteOptions {
  bool overwrite = false;
  /// Write each row's weight: as the column `sample_weight` in CSV, as instance weights in ARFF.
  bool weights = false;
  /// Write the column `class`. An unlabelled row has a missing cell there.
  bool labels = true;
  /// What an ARFF file calls its data.
  std::string relation = "leanset";
};

/// Refuses, before any work is done, a path that a TableWriter would refuse. Call it on the root.
void check_export(const std::string& path, bool overwrite);

/// Writes features, weights and labels, a piece at a time. The path ends in .csv or .arff, and
/// then in .gz if it is to be compressed, or in .parquet; "-" is CSV on standard output.
///
/// All ranks make the same calls; for one process alone, pass `Communicator()`. Each rank formats
/// its own rows and the root writes them, so the bytes are the same at any rank count. Every piece
/// has the same columns, but may have dictionaries and classes of its own. Write at least one
/// piece, even if it has no rows: the header comes from it.
class TableWriter {
 public:
  TableWriter(const Communicator& comm, const std::string& path, const WriteOptions& options);
  ~TableWriter();

  /// Appends the whole table of which this is a shard, in that table's order.
  void write(const Shard& shard);
  /// Appends the ranks' tables in rank order.
  void write(const Table& table);
  /// Until this returns there is no file under the path.
  void finish();

 private:
  class Destination;

  Communicator comm_;
  std::string path_;
  WriteOptions options_;
  std::unique_ptr<Destination> destination_;  ///< on the root only
};

/// A whole file in one call.
void write_table(const Communicator& comm, const Shard& shard, const std::string& path,
                 const WriteOptions& options);

}  // namespace leanset
