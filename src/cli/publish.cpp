#include "cli/publish.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <cstring>

#include "leanset/archive/file.hpp"
#include "leanset/archive/results.hpp"
#include "leanset/base/error.hpp"
#include "leanset/base/output_file.hpp"
#include "leanset/base/version.hpp"
#include "leanset/report/summary.hpp"

namespace leanset::cli {

void print(std::FILE* stream, std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stream) != text.size() || std::fflush(stream) != 0) {
    throw Error(fmt::format("cannot print the results: {}", std::strerror(errno)));
  }
}

void write_file(const ReportFile& file, bool overwrite) {
  OutputFile output(file.name, overwrite);
  output.write(file.contents);
  output.commit();
}

void sign(const Context& context, Results& results) {
  results.provenance = {.program_version = std::string(version()),
                        .seed = context.common.seed,
                        .ranks = context.comm.size(),
                        .job = context.job};
}

void publish(const Context& context, Results results) {
  const CommonOptions& common = context.common;
  sign(context, results);
  results.timing = context.monitor.timing(context.comm);
  const Group tree = common.json || !common.archive.empty() ? to_tree(results) : Group();
  if (!common.archive.empty()) save_archive(context.comm, tree, common.archive, common.overwrite);
  if (!context.comm.is_root()) return;
  context.monitor.progress("", 1);
  print(context.summary_stream, common.json ? to_json(tree) : to_text(summarise(results)));
  if (!common.html.empty()) write_file({common.html, html_page({&results, 1})}, common.overwrite);
}

}  // namespace leanset::cli
