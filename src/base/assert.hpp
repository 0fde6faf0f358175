#pragma once

#include <source_location>

namespace leanset {

[[noreturn]] void fail_assertion(const char* condition, const std::source_location& where);

}  // namespace leanset

/// States an invariant. It is checked in every build, so keep it out of the innermost loops, which
/// use `assert`. It throws std::logic_error, as a library must not end its caller's process.
#define LEANSET_ASSERT(condition) \
  ((condition) ? void() : ::leanset::fail_assertion(#condition, std::source_location::current()))
