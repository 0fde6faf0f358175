#pragma once

#include "cli/command.hpp"

namespace leanset::cli {

/// Refuses outputs that cannot be written, or would replace an input, one another or, without
/// --overwrite, any file.
void check_outputs(const Options& options, const CommonOptions& common);

/// Whether an output is "-".
bool takes_standard_output(const Options& options);

}  // namespace leanset::cli
