#include "leanset/archive/checkpoint.hpp"

#include <fmt/format.h>
#include <unistd.h>
#include <xxhash.h>

#include "leanset/archive/file.hpp"
#include "leanset/base/error.hpp"
#include "leanset/base/version.hpp"

namespace leanset {

std::string run_key(std::string_view description) {
  return fmt::format("{:016x}", XXH3_64bits(description.data(), description.size()));
}

Checkpoint::Checkpoint(const std::string& archive_path, std::string_view key)
    : path_(fmt::format("{}.{}.checkpoint", archive_path,
                        run_key(fmt::format("{} {}", version(), key)))) {}

Results Checkpoint::load(Monitor& monitor) const {
  if (access(path_.c_str(), F_OK) != 0) return {};
  try {
    return from_tree(load_archive(path_));
  } catch (const Error& error) {
    monitor.note(fmt::format("starting afresh, as the checkpoint is no use: {}", error.what()));
    return {};
  }
}

void Checkpoint::save(const Results& results) const {
  save_archive(Communicator(), to_tree(results), path_, true);
}

void Checkpoint::remove() const {
  unlink(path_.c_str());
}

}  // namespace leanset
