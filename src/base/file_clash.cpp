#include "base/file_clash.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "leanset/error.hpp"

namespace leanset {
namespace {

namespace fs = std::filesystem;

fs::path resolved(const fs::path& path) {
  std::error_code failure;
  const fs::path full = fs::weakly_canonical(fs::absolute(path) / "", failure);
  if (failure) return path;
  return full.has_filename() ? full : full.parent_path();
}

void refuse_same(const NamedFile& output, const std::string& role, const std::string& path) {
  if (path.empty() || !is_same_file(output.path, path)) return;
  throw UsageError(fmt::format("{} and {} name the same file, {}", output.role, role, output.path));
}

void refuse_input(const NamedFile& output, const NamedFile& input) {
  std::error_code unreadable;
  if (!fs::is_directory(input.path, unreadable)) {
    return refuse_same(output, input.role, input.path == "-" ? "/dev/stdin" : input.path);
  }
  if (is_same_file(resolved(output.path).parent_path(), input.path)) {
    throw UsageError(fmt::format("{} {} is in the folder {}, whose files are read as data",
                                 output.role, output.path, input.path));
  }
  // A file of the folder may be a link to the output.
  if (!fs::exists(output.path, unreadable)) return;
  for (const fs::directory_entry& entry : fs::directory_iterator(input.path, unreadable)) {
    refuse_same(output, input.role, entry.path());
  }
}

}  // namespace

bool is_same_file(const std::string& one, const std::string& other) {
  std::error_code missing;
  return fs::equivalent(one, other, missing) || (missing && resolved(one) == resolved(other));
}

void refuse_clashes(std::span<const NamedFile> outputs, std::span<const NamedFile> inputs) {
  for (std::size_t at = 0; at < outputs.size(); ++at) {
    const NamedFile& output = outputs[at];
    if (output.path.empty() || output.path == "-") continue;
    for (const NamedFile& input : inputs) refuse_input(output, input);
    for (const NamedFile& other : outputs.subspan(at + 1)) {
      if (other.path != "-") refuse_same(output, other.role, other.path);
    }
  }
}

}  // namespace leanset
