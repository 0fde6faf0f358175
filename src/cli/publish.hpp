#pragma once

#include <cstdio>
#include <string_view>

#include "cli/command.hpp"
#include "leanset/report/report.hpp"

namespace leanset::cli {

/// Writes results, and throws if they could not be written.
void print(std::FILE* stream, std::string_view text);

void write_file(const ReportFile& file, bool overwrite);

/// Says in the results which run they come from.
void sign(const Context& context, Results& results);

/// Adds the provenance and the timing to the root rank's results, saves the archive and the page if
/// they were asked for, and prints the summary or JSON. All ranks call it together.
void publish(const Context& context, Results results);

}  // namespace leanset::cli
