#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/output_file.hpp"
#include "export/cell_text.hpp"
#include "export/parquet_file.hpp"
#include "io/header.hpp"

struct gzFile_s;  // NOLINT(readability-identifier-naming): the name is zlib's

namespace leanset {

struct Ending {
  ExportFormat format;
  bool compressed;
  /// Its rows are formatted as CSV all the same.
  bool is_parquet = false;
};

/// What an export's name asks for. It refuses a name that asks for nothing known.
Ending ending_of(const std::string& path);

/// Standard output for "-", or else an OutputFile in the form that its name asks for.
class TextFile {
 public:
  TextFile(const std::string& path, bool overwrite);

  /// Rows of this table will follow. Parquet keeps the types of the first that is Parquet too.
  void expect_rows_of(const io::Header& header);
  void write(std::string_view text);
  void commit();

 private:
  [[noreturn]] void fail() const;

  std::string path_;
  std::optional<OutputFile> file_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> gzip_;
  std::optional<ParquetFile> parquet_;
  std::string parquet_model_;
};

}  // namespace leanset
