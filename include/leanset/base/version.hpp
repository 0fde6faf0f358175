#pragma once

#include <string_view>

namespace leanset {

std::string_view version();

}  // namespace leanset
