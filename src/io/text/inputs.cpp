#include "io/text/inputs.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>

#include "leanset/error.hpp"

namespace leanset::io {

std::vector<std::string> list_inputs(const Communicator& comm,
                                     const std::vector<std::string>& paths) {
  namespace fs = std::filesystem;
  std::vector<std::string> files;
  for (const std::string& path : comm.is_root() ? paths : std::vector<std::string>()) {
    std::error_code unreadable;
    if (path == "-" || !fs::is_directory(path, unreadable)) {
      if (path != "-" && access(path.c_str(), R_OK) != 0) {
        throw Error(fmt::format("cannot read {}: {}", path, std::strerror(errno)));
      }
      files.push_back(path);
      continue;
    }
    const std::size_t first = files.size();
    for (const fs::directory_entry& entry : fs::directory_iterator(path)) {
      if (entry.is_regular_file() && !entry.path().filename().string().starts_with('.')) {
        files.push_back(entry.path().string());
      }
    }
    if (files.size() == first) throw Error(fmt::format("{} is a folder with no files", path));
    std::sort(files.begin() + first, files.end());
  }
  return comm.all_gather(files).front();
}

}  // namespace leanset::io
