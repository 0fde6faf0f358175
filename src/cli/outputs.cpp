#include "cli/outputs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "archive/file.hpp"
#include "base/option_name.hpp"
#include "base/output_file.hpp"
#include "cli/options/settings.hpp"

namespace leanset::cli {
namespace {

constexpr std::string_view standard_output = "-";

bool takes_standard_output(const Options& options) {
  return std::ranges::any_of(options, [](const Option& option) {
    return option.is_output() && texts_of(option) == std::vector{std::string(standard_output)};
  });
}

}  // namespace

std::vector<NamedFile> input_files(const Options& options, const CommonOptions& common) {
  const std::string& archive = common.context.archive;
  std::vector<NamedFile> inputs;
  for (const Option& option : options) {
    if (!option.is_path() || option.is_output()) continue;
    for (const std::string& path : texts_of(option)) {
      const bool is_updated = option.rules.file == File::read_or_updated && !archive.empty() &&
                              is_same_file(path, archive) && is_hdf5(path);
      if (!is_updated) inputs.push_back({option.label(), path});
    }
  }
  return inputs;
}

void check_outputs(const Options& options, const CommonOptions& common) {
  if (common.json && takes_standard_output(options)) {
    throw UsageError(option_name("json") + " and the output '-' cannot share standard output");
  }
  std::vector<NamedFile> outputs;
  for (const Option& option : options) {
    if (!option.is_output()) continue;
    for (const std::string& path : texts_of(option)) {
      if (path != standard_output) {
        outputs.push_back({option.label(), path});
      } else if (option.rules.file == File::written) {
        throw UsageError(fmt::format("{} needs a file, not '-'; {} prints the results",
                                     option.label(), option_name("json")));
      }
    }
  }
  refuse_clashes(outputs, common.inputs);
  for (const NamedFile& output : outputs) check_output(output.path, common.context.overwrite);
}

void show(const Results& results, const Options& options, const CommonOptions& common) {
  print_results(takes_standard_output(options) ? stderr : stdout, results, common);
  if (!common.html.empty()) write_file(page_file({&results, 1}, common), common.context.overwrite);
}

void print_results(std::FILE* stream, const Results& results, const CommonOptions& common) {
  const TextSink sink = printer_of(stream, common);
  if (common.json) return write_json(results, sink);
  const Summary summary = summarise(results, common.context.spelling);
  std::string text = to_text(summary, common.details ? Details::shown : Details::hidden);
  if (!common.details && !summary.answers.empty() && !summary.items.empty()) {
    text += fmt::format("Add {} for the full tables.\n", common.context.spelling("details"));
  }
  sink(text);
}

TextSink printer_of(std::FILE* stream, const CommonOptions& common) {
  if (common.printer) return common.printer;
  return [stream](std::string_view text) { print(stream, text); };
}

ReportFile page_file(std::span<const Results> runs, const CommonOptions& common) {
  return {common.html, [page = html_page(runs, common.context.spelling, common.figures)](
                           const TextSink& sink) { sink(page); }};
}

void print(std::FILE* stream, std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stream) != text.size() || std::fflush(stream) != 0) {
    throw Error(fmt::format("cannot print the results: {}", std::strerror(errno)));
  }
}

void write_file(const ReportFile& file, bool overwrite) {
  OutputFile output(file.name, overwrite);
  file.write([&](std::string_view text) { output.write(text); });
  output.commit();
}

}  // namespace leanset::cli
