#pragma once

#include <mutex>
#include <string>
#include <string_view>

namespace leanset {

/// Refuses, before any work is done, a path that cannot be written or would replace a file.
void check_output(const std::string& path, bool overwrite);

/// A file that appears under its name whole or not at all. It is written under a temporary name
/// of its own, which is removed unless `commit` is reached.
class OutputFile {
 public:
  OutputFile(const std::string& path, bool overwrite);
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  /// For libraries that open the file themselves. They must close it before `commit`.
  const std::string& temporary_path() const { return temporary_path_; }
  void write(std::string_view bytes);
  /// Syncs and renames.
  void commit();

 private:
  std::string path_;
  std::string temporary_path_;
  bool overwrite_;
  int descriptor_;
};

/// Removes the temporary file of every OutputFile, for a program that is about to end without
/// unwinding. While the lock is held, no thread makes another.
[[nodiscard]] std::unique_lock<std::mutex> remove_temporary_files();

}  // namespace leanset
