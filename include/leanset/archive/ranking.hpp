#pragma once

#include "leanset/archive/layout.hpp"
#include "leanset/select/ranking.hpp"

namespace leanset {

void lay_out(const ArchiveLayout& root, Ranking& ranking);

}  // namespace leanset
