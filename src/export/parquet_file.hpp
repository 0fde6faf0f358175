#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/output_file.hpp"
#include "io/parquet/plugin.hpp"

namespace leanset {

/// Makes a Parquet file of the lines that a CSV export would have, so every export has both forms
/// and they hold the same cells.
class ParquetFile {
 public:
  ParquetFile(const std::string& path, bool overwrite);

  /// Takes whole records. The very first has the names.
  void add(std::string_view lines);
  /// As ParquetWriter::write.
  void write(const std::string& temporary_path, const std::string& model);

 private:
  void begin();
  void end_row_group();
  void guarded(const auto& work) const;

  std::string path_;
  const io::ParquetPlugin& plugin_;
  OutputFile scratch_;
  std::unique_ptr<io::ParquetWriter> writer_;
  std::vector<io::TextColumn> columns_;
  std::size_t bytes_ = 0;
  std::vector<std::string_view> tokens_;
};

}  // namespace leanset
