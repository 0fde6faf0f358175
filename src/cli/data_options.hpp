#pragma once

#include <string>
#include <vector>

#include "cli/options/option.hpp"
#include "leanset/io/read.hpp"

namespace leanset::cli {

/// DATA..., and the options that say how to read it.
void declare_data(Options& options, std::vector<std::string>& paths, ReadOptions& reading);
/// The part of those that suits rows whose columns an archive has already settled.
void declare_rows(Options& options, std::vector<std::string>& paths, ReadOptions& reading);

enum class Export { optional, required };
void declare_export(Options& options, std::string& path, Export need);

}  // namespace leanset::cli
