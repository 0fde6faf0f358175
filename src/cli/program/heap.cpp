// Left to its defaults, the C library returns a column's scratch memory to the system after each
// column, and takes it back 4 KiB at a time. On a large table those page faults cost as much as the
// work. So the program keeps freed memory for reuse, and asks for huge pages. The library leaves
// such choices to the program that links it.

#include <malloc.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <bit>
#include <cstdint>
#include <cstdlib>
#include <new>
#include <utility>

// The sanitizers' own operators check more than these would.
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)

namespace {

constexpr std::size_t heap_step = 16 << 20;
/// Larger blocks are mapped one by one, and go back to the system when they are freed.
constexpr std::size_t largest_on_heap = 32 << 20;
constexpr std::size_t most_kept_free = 128 << 20;
/// glibc gives further threads heaps of their own, in aligned mappings of this size.
constexpr std::size_t thread_heap_size = 64 << 20;
/// A thread's smaller blocks may come from any heap, in turn, and advice is a system call.
constexpr std::size_t least_worth_advice = 64 << 10;

[[gnu::constructor]] void keep_freed_memory() {
  mallopt(M_TOP_PAD, heap_step);
  mallopt(M_MMAP_THRESHOLD, largest_on_heap);
  mallopt(M_TRIM_THRESHOLD, most_kept_free);
}

/// The end of the main heap. UCX, which MPI may load, replaces sbrk with one that sets the break
/// even for an increment of 0, and so can undo another thread's growth of the heap.
char* program_break() {
  return std::bit_cast<char*>(syscall(SYS_brk, 0L));
}

/// Only advice: where there are no huge pages, nothing changes.
void ask_for_huge_pages(char* begin, char* end) {
  begin -= reinterpret_cast<std::uintptr_t>(begin) % getpagesize();
  madvise(begin, end - begin, MADV_HUGEPAGE);
}

/// Unless this thread's last advice was the same.
void ask_once_for_huge_pages(char* begin, char* end) {
  thread_local char* advised_end = nullptr;
  if (std::exchange(advised_end, end) != end) ask_for_huge_pages(begin, end);
}

}  // namespace

void* operator new(std::size_t bytes) {
  static char* const heap_begin = program_break();
  char* const block = static_cast<char*>(std::malloc(bytes));
  if (block == nullptr) throw std::bad_alloc();
  if (bytes < least_worth_advice) return block;

  char* const heap_end = program_break();
  if (bytes >= largest_on_heap) {
    ask_for_huge_pages(block, block + bytes);
  } else if (block >= heap_begin && block < heap_end) {
    ask_once_for_huge_pages(heap_begin, heap_end);
  } else {
    char* const begin = block - reinterpret_cast<std::uintptr_t>(block) % thread_heap_size;
    ask_once_for_huge_pages(begin, begin + thread_heap_size);
  }
  return block;
}

void operator delete(void* block) noexcept {
  std::free(block);
}

void operator delete(void* block, std::size_t) noexcept {
  std::free(block);
}

#endif
