#pragma once

#include "cli/command.hpp"
#include "leanset/report/report.hpp"

namespace leanset::cli {

/// Refuses outputs that cannot be written, or would replace an input, one another or, without
/// --overwrite, any file.
void check_outputs(const Options& options, const CommonOptions& common);

/// Whether an output is "-".
bool takes_standard_output(const Options& options);

void write_file(const ReportFile& file, bool overwrite);

/// Says in the results which run they come from.
void sign(const Context& context, Results& results);

/// Adds the provenance and the timing to the root rank's results, saves the archive and the page if
/// they were asked for, and prints the summary or JSON. All ranks call it together.
void publish(const Context& context, Results results);

}  // namespace leanset::cli
