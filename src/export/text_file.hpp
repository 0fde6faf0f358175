#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/output_file.hpp"
#include "export/cell_text.hpp"

struct gzFile_s;  // NOLINT(readability-identifier-naming): the name is zlib's

namespace leanset {

struct Ending {
  ExportFormat format;
  bool compressed;
};

/// What an export's name asks for. It refuses a name that asks for nothing known.
Ending ending_of(const std::string& path);

/// Standard output for "-", or else an OutputFile.
class TextFile {
 public:
  TextFile(const std::string& path, bool compressed, bool overwrite);

  void write(std::string_view text);
  void commit();

 private:
  [[noreturn]] void fail() const;

  std::string path_;
  std::optional<OutputFile> file_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> gzip_;
};

}  // namespace leanset
