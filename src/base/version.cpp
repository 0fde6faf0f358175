#include "leanset/results.hpp"
#include "release_version.hpp"

namespace leanset {

std::string_view version() {
  return release_version;
}

}  // namespace leanset
