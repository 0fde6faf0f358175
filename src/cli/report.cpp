#include "leanset/report/report.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/outputs.hpp"
#include "cli/shared_options.hpp"
#include "leanset/archive/file.hpp"
#include "leanset/base/error.hpp"
#include "leanset/base/output_file.hpp"
#include "leanset/parallel/session.hpp"
#include "leanset/report/summary.hpp"
#include "leanset/report/text.hpp"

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

class Report : public Command {
  About about() const override {
    return {.name = "report",
            .summary = "show archives again: as a summary, a page, figures or tables",
            .example = "leanset report bayes.h5 forest.h5 --html curves.html",
            .publishes = false,
            .seeded = false,
            .root_only = true};
  }

  void declare(Options& options) override {
    options.insert(
        options.end(),
        {{.names = "archives",
          .value_name = "ARCHIVE",
          .help = "archives written with -o; several are compared",
          .target = &paths_,
          .required = true,
          .is_path = true},
         {"--figures", "DIR", "write each plot as an SVG file in this folder", &figures_},
         {"--csv", "DIR", "write the arrays as tidy tables in this folder", &csv_}});
    declare_views(options, views_);
  }

  int run(Context& context) override {
    std::vector<Group> archives;
    std::string text;
    for (const std::string& path : paths_) {
      const Group& archive = archives.emplace_back(load_archive(path));
      if (paths_.size() > 1 && !views_.json) {
        text += fmt::format("{}== {} ==\n\n", text.empty() ? "" : "\n", printable(path));
      }
      text += views_.json ? to_json(archive) : to_text(summarise(archive));
    }

    std::vector<ReportFile> files;
    if (!views_.html.empty()) files.push_back({views_.html, html_page(archives)});
    if (!figures_.empty()) add_folder(figures_, svg_figures(archives), files);
    if (!csv_.empty()) add_folder(csv_, tidy_tables(archives), files);
    for (const ReportFile& file : files) check_output(file.name, context.common.overwrite);
    for (const ReportFile& file : files) write_file(file, context.common.overwrite);
    print(stdout, text);
    return exit_done;
  }

  std::vector<std::string> paths_;
  std::string figures_;
  std::string csv_;
  CommonOptions views_;
};

}  // namespace

std::unique_ptr<Command> report_command() {
  return std::make_unique<Report>();
}

}  // namespace leanset::cli
