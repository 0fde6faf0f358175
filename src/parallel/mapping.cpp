#include "parallel/mapping.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>
#include <cstring>
#include <new>

#include "leanset/error.hpp"

namespace leanset {
namespace {

/// The mapping starts at a huge page, or none of its pages could be one.
std::shared_ptr<std::byte> map_aligned(std::size_t length, int flags, int descriptor) {
  const std::size_t reserved = length + huge_page;
  void* const room = mmap(nullptr, reserved, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (room == MAP_FAILED) throw std::bad_alloc();
  const std::size_t gap = -reinterpret_cast<std::uintptr_t>(room) % huge_page;
  std::shared_ptr<std::byte> memory(static_cast<std::byte*>(room) + gap,
                                    [=](std::byte*) { munmap(room, reserved); });
  if (mmap(memory.get(), length, PROT_READ | PROT_WRITE, flags | MAP_FIXED, descriptor, 0) ==
      MAP_FAILED) {
    throw std::bad_alloc();
  }
  return memory;
}

}  // namespace

std::shared_ptr<std::byte> allocate_zeroed(std::size_t length) {
  if (length >= huge_page) {
    std::shared_ptr<std::byte> memory = map_aligned(length, MAP_PRIVATE | MAP_ANONYMOUS, -1);
    madvise(memory.get(), length, MADV_HUGEPAGE);
    return memory;
  }
  // A small mapping's system calls and faults cost more than clearing the heap's bytes does.
  constexpr std::align_val_t any_vector{256};
  return {new (any_vector) std::byte[length](),
          [](std::byte* start) { operator delete[](start, any_vector); }};
}

MemoryFile::MemoryFile(std::size_t length) : MemoryFile() {
  descriptor_ = memfd_create("leanset", MFD_CLOEXEC);
  if (descriptor_ < 0 || ftruncate(descriptor_, static_cast<off_t>(length)) != 0) {
    throw Error(fmt::format("cannot make shared memory: {}", std::strerror(errno)));
  }
}

MemoryFile::MemoryFile(const Address& address) {
  // In another PID namespace the path may lead to some other file, which must not be opened.
  const std::string path = fmt::format("/proc/{}/fd/{}", address.process, address.descriptor);
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return;
  if (status.st_dev != address.device || status.st_ino != address.inode) return;
  descriptor_ = open(path.c_str(), O_RDWR | O_CLOEXEC);
}

MemoryFile::~MemoryFile() {
  if (descriptor_ >= 0) close(descriptor_);
}

MemoryFile::Address MemoryFile::address() const {
  struct stat status{};
  if (descriptor_ < 0 || fstat(descriptor_, &status) != 0) return {};
  return {static_cast<std::size_t>(status.st_size), getpid(), descriptor_, status.st_dev,
          status.st_ino};
}

std::shared_ptr<std::byte> MemoryFile::map() const {
  const std::size_t length = address().length;
  return length == 0 ? nullptr : map_aligned(length, MAP_SHARED, descriptor_);
}

}  // namespace leanset
