#pragma once

#include <sys/types.h>

#include <cstddef>
#include <memory>

namespace leanset {

constexpr std::size_t huge_page = 2 << 20;

/// Memory of this process, aligned for any vector.
std::shared_ptr<std::byte> allocate_zeroed(std::size_t length);

/// Zeroed memory that the processes of a host can share. It stands in for an MPI shared window,
/// whose freeing is collective and would hang a rank that unwinds from an error. The file has no
/// name, so a killed run leaves nothing behind.
class MemoryFile {
 public:
  /// What another process needs to open the file, while its maker keeps it open.
  struct Address {
    std::size_t length = 0;
    pid_t process = 0;
    int descriptor = -1;
    dev_t device = 0;
    ino_t inode = 0;
  };

  MemoryFile() = default;
  explicit MemoryFile(std::size_t length);
  /// It stays closed if the maker is out of reach, as in another user or PID namespace.
  explicit MemoryFile(const Address& address);
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;
  ~MemoryFile();

  Address address() const;
  /// Null if the file is closed or empty. The memory outlives the file.
  std::shared_ptr<std::byte> map() const;

 private:
  int descriptor_ = -1;
};

}  // namespace leanset
