#include <fmt/format.h>
#include <filesystem>

#include "base/file_clash.hpp"
#include "base/output_file.hpp"
#include "base/printable.hpp"
#include "cli/commands.hpp"
#include "cli/outputs.hpp"
#include "leanset/report.hpp"

namespace leanset::cli {
namespace {

/// Makes the folder, and adds its files to those to write.
void add_folder(const std::string& folder, std::vector<ReportFile> contents,
                std::vector<ReportFile>& files) {
  std::error_code failure;
  std::filesystem::create_directories(folder, failure);
  if (failure) throw Error(fmt::format("cannot make the folder {}: {}", folder, failure.message()));
  for (ReportFile& file : contents) {
    files.push_back({std::filesystem::path(folder) / file.name, std::move(file.contents)});
  }
}

class ReportCommand : public Command {
 public:
  About about() const override {
    return {.name = "report",
            .summary = "show archives again: as a summary, a page, figures or tables",
            .example = "leanset report bayes.h5 forest.h5 --html curves.html"};
  }
  Traits traits() const override {
    return {.seeded = false, .saves_results = false, .root_only = true};
  }

  void declare(Options& options) override {
    options.add("archives ARCHIVE", &paths_, "archives written with -o; several are compared",
                {.required = true, .file = File::read});
    options.add("--figures DIR", &figures_, "write each plot as an SVG file in this folder");
    options.add("--csv DIR", &csv_, "write the arrays as tidy tables in this folder");
  }

  std::optional<Results> run(const CommonOptions& common) override {
    std::vector<Results> runs;
    std::string text;
    for (const std::string& path : paths_) {
      runs.push_back(load(path));
      if (paths_.size() > 1 && !common.json) {
        text += fmt::format("{}== {} ==\n\n", text.empty() ? "" : "\n", printable(path));
      }
      text += to_print(runs.back(), common);
    }

    std::vector<ReportFile> files;
    if (!common.html.empty())
      files.push_back({common.html, html_page(runs, common.context.spelling)});
    if (!figures_.empty()) add_folder(figures_, svg_figures(runs), files);
    if (!csv_.empty()) add_folder(csv_, tidy_tables(runs), files);
    for (const ReportFile& file : files) {
      refuse_clashes({{{"a report's file", file.name}}}, common.inputs);
      check_output(file.name, common.context.overwrite);
    }
    for (const ReportFile& file : files) write_file(file, common.context.overwrite);
    print(stdout, text);
    return std::nullopt;
  }

 private:
  std::vector<std::string> paths_;
  std::string figures_;
  std::string csv_;
};

}  // namespace

std::unique_ptr<Command> report_command() {
  return std::make_unique<ReportCommand>();
}

}  // namespace leanset::cli
