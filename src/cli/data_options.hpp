#pragma once

#include <string>

#include "cli/options/option.hpp"
#include "leanset/data.hpp"

namespace leanset::cli {

/// DATA..., and the options that say how to read it.
void declare_data(Options& options, Input& input, ReadOptions& reading);
/// The part of those that suits rows whose columns an archive has already settled.
void declare_rows(Options& options, Input& input, ReadOptions& reading);

/// All of `declare_data`'s options, then --test, --holdout, --order-by and --group-by.
void declare_training_and_test(Options& options, Input& input, ReadOptions& reading,
                               TestRows& test);

enum class Export { optional, required };
void declare_export(Options& options, std::string& path, Export need);

}  // namespace leanset::cli
