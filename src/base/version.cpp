#include "leanset/results.hpp"

namespace leanset {

std::string_view version() {
  return LEANSET_VERSION;
}

}  // namespace leanset
