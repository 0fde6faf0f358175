#include "export/text_file.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <cerrno>
#include <cstdio>
#include <cstring>

#include "base/names.hpp"
#include "base/option_name.hpp"
#include "leanset/error.hpp"

namespace leanset {

Ending ending_of(const std::string& path) {
  std::string name = lower_case(path);
  if (name.ends_with(".parquet")) return {ExportFormat::csv, false, true};
  const bool compressed = name.ends_with(".gz");
  if (compressed) name.resize(name.size() - 3);
  if (name.ends_with(".csv") || path == "-") return {ExportFormat::csv, compressed};
  if (name.ends_with(".arff")) return {ExportFormat::arff, compressed};
  throw UsageError(
      fmt::format("{} {}: the name must end in .csv, .arff, .csv.gz, .arff.gz or .parquet, or be -",
                  option_name("export"), path));
}

TextFile::TextFile(const std::string& path, bool overwrite) : path_(path), gzip_(nullptr, gzclose) {
  if (path == "-") return;
  file_.emplace(path, overwrite);
  const Ending ending = ending_of(path);
  if (ending.is_parquet) parquet_.emplace(path, overwrite);
  if (!ending.compressed) return;
  // The root compresses alone, so take the fastest level.
  gzip_.reset(gzopen(file_->temporary_path().c_str(), "wb1"));
  if (!gzip_) fail();
}

void TextFile::expect_rows_of(const io::Header& header) {
  if (header.is_parquet && parquet_model_.empty()) parquet_model_ = header.input;
}

void TextFile::write(std::string_view text) {
  if (text.empty()) return;
  if (parquet_) {
    parquet_->add(text);
  } else if (gzip_) {
    if (gzfwrite(text.data(), 1, text.size(), gzip_.get()) != text.size()) fail();
  } else if (file_) {
    file_->write(text);
  } else if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() ||
             std::fflush(stdout) != 0) {
    fail();
  }
}

void TextFile::commit() {
  if (gzip_ && gzclose(gzip_.release()) != Z_OK) fail();
  if (parquet_ && file_) parquet_->write(file_->temporary_path(), parquet_model_);
  if (file_) file_->commit();
}

void TextFile::fail() const {
  throw Error(
      fmt::format("cannot write {}: {}", file_ ? path_ : "standard output", std::strerror(errno)));
}

}  // namespace leanset
