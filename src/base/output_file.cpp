#include "base/output_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <random>
#include <set>
#include <utility>

#include "base/option_name.hpp"
#include "leanset/error.hpp"

namespace leanset {
namespace {

namespace fs = std::filesystem;

/// The library's only mutable global state. It belongs to the process, as signals do.
struct TemporaryFiles {
  std::mutex mutex;
  std::set<std::string> paths;
};

TemporaryFiles& temporary_files() {
  static TemporaryFiles files;
  return files;
}

void forget_temporary_file(const std::string& path) {
  const std::lock_guard lock(temporary_files().mutex);
  temporary_files().paths.erase(path);
}

[[noreturn]] void fail(const std::string& path, std::string_view reason) {
  throw Error(fmt::format("cannot write {}: {}", path, reason));
}

/// The file that a write to `path` lands in, once symbolic links are followed.
std::string destination(const std::string& path, bool overwrite) {
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (!fs::exists(status)) {
    if (error != std::errc::no_such_file_or_directory) fail(path, error.message());
    if (!fs::path(path).has_filename()) fail(path, "it has no file name");
    return path;
  }
  if (!fs::is_regular_file(status)) fail(path, "it is not a regular file");
  if (!overwrite)
    throw Error(fmt::format("{} exists; pass {} to replace it", path, option_name("overwrite")));
  return fs::canonical(path);
}

/// Makes a rename last through a power cut. Some file systems cannot, and the data is safe anyway.
void sync_folder(const fs::path& folder) {
  const int descriptor = open((folder / ".").c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0) return;
  fsync(descriptor);
  close(descriptor);
}

/// Gives a new file the owner, group and permissions of the one that it replaces, as far as the
/// user and the file system allow. Another group does not get the old one's rights.
void copy_permissions(const std::string& replaced, int descriptor) {
  struct stat old{};
  if (stat(replaced.c_str(), &old) != 0) return;
  const bool has_group = fchown(descriptor, old.st_uid, old.st_gid) == 0 ||
                         fchown(descriptor, static_cast<uid_t>(-1), old.st_gid) == 0;
  fchmod(descriptor, old.st_mode & (S_IRWXU | (has_group ? S_IRWXG : 0) | S_IRWXO));
}

}  // namespace

void check_output(const std::string& path, bool overwrite) {
  const OutputFile trial(path, overwrite);
}

OutputFile::OutputFile(const std::string& path, bool overwrite)
    : path_(destination(path, overwrite)), overwrite_(overwrite) {
  std::random_device entropy;
  temporary_path_ = fs::path(path_).replace_filename(
      fmt::format(".leanset-{:08x}{:08x}.tmp", entropy(), entropy()));
  // The file that it replaces may be private.
  const mode_t mode = access(path_.c_str(), F_OK) == 0 ? 0600 : 0666;
  const std::lock_guard lock(temporary_files().mutex);
  descriptor_ = open(temporary_path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
  if (descriptor_ < 0) fail(path_, std::strerror(errno));
  temporary_files().paths.insert(temporary_path_);
}

OutputFile::~OutputFile() {
  if (descriptor_ >= 0) close(descriptor_);
  if (!temporary_path_.empty()) unlink(temporary_path_.c_str());
  forget_temporary_file(temporary_path_);
}

void OutputFile::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) fail(path_, std::strerror(errno));
    if (written > 0) bytes.remove_prefix(written);
  }
}

void OutputFile::commit() {
  if (overwrite_) copy_permissions(path_, descriptor_);
  if (fsync(descriptor_) != 0 || close(std::exchange(descriptor_, -1)) != 0) {
    fail(path_, std::strerror(errno));
  }
  // Unlike a rename, a link refuses to replace what another run has written in the meantime.
  if (overwrite_ || link(temporary_path_.c_str(), path_.c_str()) != 0) {
    if (!overwrite_ && errno == EEXIST) {
      forget_temporary_file(temporary_path_);
      throw Error(fmt::format("{} appeared during this run, whose own output is kept as {}", path_,
                              std::exchange(temporary_path_, {})));
    }
    if (rename(temporary_path_.c_str(), path_.c_str()) != 0) fail(path_, std::strerror(errno));
  }
  sync_folder(fs::path(path_).parent_path());
}

std::unique_lock<std::mutex> remove_temporary_files() {
  std::unique_lock lock(temporary_files().mutex);
  for (const std::string& path : temporary_files().paths) unlink(path.c_str());
  return lock;
}

}  // namespace leanset
