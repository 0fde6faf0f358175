#pragma once

#include <string>

#include "leanset/inspect.hpp"

namespace leanset {

/// Throws a UsageError unless the path is empty, or one that `write_findings` takes.
void check_findings_export(const std::string& path);

/// As CSV. The root calls it alone.
void write_findings(const RowFindings& findings, const std::string& path, bool overwrite);

}  // namespace leanset
