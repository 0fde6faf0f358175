#pragma once

#include <string>

#include "leanset/inspect.hpp"

namespace leanset {

/// As CSV. The root calls it alone.
void write_findings(const RowFindings& findings, const std::string& path, bool overwrite);

}  // namespace leanset
