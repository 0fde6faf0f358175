#include "roles/renaming.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <new>

namespace leanset::roles {

std::string folded(std::string_view label) {
  // Every word of a column may be tried as a label, and nearly all are ASCII.
  if (std::ranges::all_of(label, [](unsigned char byte) { return byte < 0x80; })) {
    return lower_case(label);
  }
  const std::string text = valid_utf8(label);
  utf8proc_uint8_t* bytes = nullptr;
  const utf8proc_ssize_t size = utf8proc_map(
      reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &bytes,
      static_cast<utf8proc_option_t>(UTF8PROC_STABLE | UTF8PROC_COMPOSE | UTF8PROC_COMPAT |
                                     UTF8PROC_CASEFOLD | UTF8PROC_IGNORE));
  const std::unique_ptr<utf8proc_uint8_t, void (*)(void*)> owner(bytes, std::free);
  if (size < 0) throw std::bad_alloc();
  return {bytes, bytes + size};
}

}  // namespace leanset::roles
