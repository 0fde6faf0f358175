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
    files.push_back({std::filesystem::path(folder) / file.name, std::move(file.write)});
  }
}

/// The tables of all the runs' short answers. Of several runs, each table says which it is from.
Summary answer_tables(std::span<const Results> runs) {
  Summary tables;
  for (const Results& run : runs) {
    const std::size_t before = tables.answers.size();
    for (Summary::Item& item : summarise(run).answers) {
      if (item.kind != Summary::Kind::table) continue;
      if (runs.size() > 1) item.text = run.path;
      tables.answers.push_back(std::move(item));
    }
    if (tables.answers.size() == before) {
      throw Error(
          fmt::format("the short answer of {} has no table; --csv writes its arrays", run.path));
    }
  }
  return tables;
}

class ReportCommand : public Command {
 public:
  About about() const override {
    return {.name = "report",
            .summary = "show archives again: as a summary, a page, figures or tables",
            .example = "leanset report bayes.h5 forest.h5 --html curves.html"};
  }
  Traits traits() const override {
    return {.seeded = false, .saves_results = false, .root_only = true, .draws_curves = true};
  }

  void declare(Options& options) override {
    options.add("archives ARCHIVE", &paths_, "archives written with -o; several are compared",
                {.required = true, .file = File::read});
    options.add("--figures DIR", &figures_, "write each plot as an SVG file in this folder");
    options.add("--csv DIR", &csv_, "write the arrays as tidy tables in this folder");
    options.add("--latex FILE", &latex_, "write the short answer's tables as LaTeX",
                {.file = File::written_or_piped});
    options.add("--markdown FILE", &markdown_, "write the short answer's tables as Markdown",
                {.file = File::written_or_piped});
  }

  std::optional<Results> run(const CommonOptions& common) override {
    std::vector<Results> runs;
    runs.reserve(paths_.size());
    for (const std::string& path : paths_) runs.push_back(load(path));

    std::vector<ReportFile> files;
    std::string piped;
    for (const auto& [path, mark_up] : {std::pair{latex_, &to_latex}, {markdown_, &to_markdown}}) {
      if (path.empty()) continue;
      const std::string text = mark_up(answer_tables(runs));
      if (path == "-") {
        piped += text;
      } else {
        files.push_back({path, [text](const TextSink& sink) { sink(text); }});
      }
    }
    if (!common.html.empty()) files.push_back(page_file(runs, common));
    if (!figures_.empty()) add_folder(figures_, svg_figures(runs, common.figures), files);
    if (!csv_.empty()) add_folder(csv_, tidy_tables(runs), files);
    for (const ReportFile& file : files) {
      refuse_clashes({{{"a report's file", file.name}}}, common.inputs);
      check_output(file.name, common.context.overwrite);
    }
    for (const ReportFile& file : files) write_file(file, common.context.overwrite);

    const TextSink printer = printer_of(stdout, common);
    if (!piped.empty()) printer(piped);
    for (std::size_t at = 0; at < runs.size() && piped.empty(); ++at) {
      if (runs.size() > 1 && !common.json) {
        printer(fmt::format("{}== {} ==\n\n", at == 0 ? "" : "\n", printable(paths_[at])));
      }
      print_results(stdout, runs[at], common);
    }
    return std::nullopt;
  }

 private:
  std::vector<std::string> paths_;
  std::string figures_;
  std::string csv_;
  std::string latex_;
  std::string markdown_;
};

}  // namespace

std::unique_ptr<Command> report_command() {
  return std::make_unique<ReportCommand>();
}

}  // namespace leanset::cli
