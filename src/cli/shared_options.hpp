#pragma once

#include <string>
#include <vector>

#include "cli/command.hpp"
#include "leanset/classify/classifier.hpp"
#include "leanset/io/read.hpp"

namespace leanset::cli {

/// DATA..., and the options that say how to read it.
void declare_data(Options& options, std::vector<std::string>& paths, ReadOptions& reading);
/// The part of those that suits rows whose columns an archive has already settled.
void declare_rows(Options& options, std::vector<std::string>& paths, ReadOptions& reading);
/// --export
Option& declare_export(Options& options, std::string& path);
/// --test
void declare_test_data(Options& options, std::vector<std::string>& paths);
/// --order-by and --group-by
void declare_split_columns(Options& options, ReadOptions& reading);

/// --classifier NAME, and the classifiers' settings.
void declare_classifier(Options& options, ClassifierOptions& classifier);

/// For commands whose --classifier takes a list.
struct ClassifierList {
  std::vector<std::string> names;
  ClassifierOptions settings;

  /// The settings under each name, a repeated name once.
  std::vector<ClassifierOptions> each() const;
};
void declare_classifiers(Options& options, ClassifierList& classifiers);

/// --checkpoint-every
void declare_checkpoints(Options& options, double& seconds);

/// --html and --json
void declare_views(Options& options, CommonOptions& common);
/// Those that `about` asks for. The parser calls this.
void declare_common(Options& options, const Command::About& about, CommonOptions& common);

}  // namespace leanset::cli
