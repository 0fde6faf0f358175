#pragma once

#include <string>
#include <vector>

#include "cli/options/settings.hpp"

namespace leanset::cli {

/// TOML with `command = "NAME"`, and the command's options under their keys.
class JobFile {
 public:
  explicit JobFile(const std::string& path);

  const std::string& command() const { return command_; }
  /// `overrides`, and the file's settings for the other options. A path in the file may start with
  /// $LEANSET_DATA.
  Settings settings(const Options& options, Settings overrides) const;

 private:
  struct Entry {
    std::string key;
    std::vector<std::string> texts;
    bool is_array = false;
  };

  std::string path_;
  std::string command_;
  std::vector<Entry> entries_;
};

/// The job file that gives the options their present values.
std::string job_text(const std::string& command, const Options& options);

}  // namespace leanset::cli
