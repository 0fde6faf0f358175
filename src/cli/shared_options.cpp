#include "cli/shared_options.hpp"

#include <algorithm>

namespace leanset::cli {
namespace {

void declare_settings(Options& options, ClassifierOptions& classifier) {
  options.insert(
      options.end(),
      {{"--neighbours", "N", "knn: neighbours that vote", &classifier.neighbours, {}, 1},
       {"--trees", "N", "forest: number of trees", &classifier.trees, {}, 1},
       {"--max-depth", "N", "forest: limit on a tree's depth", &classifier.max_depth, {}, 1},
       {"--cost", "C", "svm, svm-rbf: the penalty on errors", &classifier.cost, {}, 1e-9},
       {"--gamma", "G", "svm-rbf: the kernel's coefficient", &classifier.gamma, {}, 1e-9}});
}

void add_outside_job(Options& options, Option option) {
  option.is_output = std::holds_alternative<std::string*>(option.target);
  option.in_job = false;
  options.push_back(std::move(option));
}

}  // namespace

void declare_rows(Options& options, std::vector<std::string>& paths, ReadOptions& reading) {
  options.insert(
      options.end(),
      {{.names = "data",
        .value_name = "DATA",
        .help = "files to read as one table; - is standard input",
        .target = &paths,
        .required = true,
        .is_path = true},
       {"--label", "COL", "the class column, by name or by number from 1", &reading.label},
       {"--missing", "WORDS", "further words that stand for a missing cell", &reading.missing},
       {"--head", "N", "read only the first N rows", &reading.head, {}, 1},
       {"--encoding", "NAME", "the files' text encoding, if not UTF-8", &reading.encoding}});
}

void declare_data(Options& options, std::vector<std::string>& paths, ReadOptions& reading) {
  declare_rows(options, paths, reading);
  options.insert(
      options.end(),
      {{"--drop", "COLS", "columns to leave out", &reading.drop},
       {"--keep", "COLS", "columns to use though left out by default", &reading.keep},
       {"--nominal", "COLS", "columns whose values are names, not numbers", &reading.nominal},
       {.names = "--classes",
        .value_name = "HOW",
        .help = "raw, family, binary, or a CSV file that maps labels to classes",
        .target = &reading.classes,
        .is_path = true},
       {"--normal", "CLASS", "the class that is not an attack", &reading.normal}});
}

Option& declare_export(Options& options, std::string& path) {
  options.push_back(
      {.names = "--export",
       .value_name = "FILE",
       .help = "write the rows as .csv or .arff, with .gz to compress; - is standard output",
       .target = &path,
       .is_path = true,
       .is_output = true});
  return options.back();
}

void declare_test_data(Options& options, std::vector<std::string>& paths) {
  options.push_back({.names = "--test",
                     .value_name = "DATA",
                     .help = "files of rows to test on, up to the next option",
                     .target = &paths,
                     .is_path = true});
}

void declare_split_columns(Options& options, ReadOptions& reading) {
  options.insert(
      options.end(),
      {{"--order-by", "COL", "test on rows that come later by this column", &reading.order_by},
       {"--group-by", "COL", "test on rows with unseen values of this column", &reading.group_by}});
}

void declare_classifier(Options& options, ClassifierOptions& classifier) {
  options.push_back({"--classifier", "NAME", "one of", &classifier.name, classifier_names()});
  declare_settings(options, classifier);
}

std::vector<ClassifierOptions> ClassifierList::each() const {
  std::vector<ClassifierOptions> all;
  for (const std::string& name : names) {
    if (std::ranges::count(all, name, &ClassifierOptions::name) > 0) continue;
    all.emplace_back(settings).name = name;
  }
  return all;
}

void declare_classifiers(Options& options, ClassifierList& classifiers) {
  options.push_back({"--classifier", "NAMES", "any of", &classifiers.names, classifier_names()});
  declare_settings(options, classifiers.settings);
}

void declare_checkpoints(Options& options, double& seconds) {
  options.push_back({.names = "--checkpoint-every",
                     .value_name = "SECONDS",
                     .help = "how often finished work is saved beside the archive",
                     .target = &seconds,
                     .at_least = 0,
                     .in_job = false});
}

void declare_views(Options& options, CommonOptions& common) {
  add_outside_job(options,
                  {"--html", "FILE", "write the results as a page with figures", &common.html});
  add_outside_job(options, {"--json", "", "print the results as JSON", &common.json});
}

void declare_common(Options& options, const Command::About& about, CommonOptions& common) {
  if (about.seeded) options.push_back({"--seed", "N", "seed of all random choices", &common.seed});
  if (about.publishes) {
    add_outside_job(options, {"-o,--output", "FILE", "write the results to this HDF5 archive",
                              &common.archive});
    declare_views(options, common);
  }
  add_outside_job(options, {"--overwrite", "", "replace outputs that exist", &common.overwrite});
  add_outside_job(options, {"--quiet", "", "show no notes and no progress", &common.quiet});
}

}  // namespace leanset::cli
