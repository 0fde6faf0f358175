#pragma once

#include <cstdio>
#include <span>
#include <string_view>
#include <vector>

#include "cli/command.hpp"
#include "leanset/report.hpp"

namespace leanset::cli {

/// The files that the options read, but for an archive that -o is to update.
std::vector<NamedFile> input_files(const Options& options, const CommonOptions& common);

/// Refuses outputs that cannot be written, or would replace an input, one another or, without
/// --overwrite, any file.
void check_outputs(const Options& options, const CommonOptions& common);

/// Prints the summary or JSON, and writes the page if it was asked for.
void show(const Results& results, const Options& options, const CommonOptions& common);

/// Prints the summary, or with --json the archive's contents.
void print_results(std::FILE* stream, const Results& results, const CommonOptions& common);

/// The caller's printer if it has one, or else one that prints on the stream.
TextSink printer_of(std::FILE* stream, const CommonOptions& common);

/// Throws if the text could not be written.
void print(std::FILE* stream, std::string_view text);

/// The page that --html asks for.
ReportFile page_file(std::span<const Results> runs, const CommonOptions& common);

void write_file(const ReportFile& file, bool overwrite);

}  // namespace leanset::cli
