#include "cli/outputs.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "cli/options/settings.hpp"
#include "leanset/archive/file.hpp"
#include "leanset/base/error.hpp"
#include "leanset/base/output_file.hpp"

namespace leanset::cli {
namespace {

constexpr std::string_view standard_output = "-";

std::filesystem::path resolved(const std::filesystem::path& path) {
  std::error_code failure;
  const auto full = std::filesystem::weakly_canonical(std::filesystem::absolute(path), failure);
  return failure ? path : full;
}

void refuse_clash(const Option& output, const std::string& path, const Options& options,
                  const CommonOptions& common) {
  for (const Option& other : options) {
    if (&other == &output || !other.is_path()) continue;
    for (const std::string& other_path : texts_of(other)) {
      if (!other.is_output() && resolved(other_path) == resolved(path).parent_path()) {
        throw UsageError(fmt::format("{} {} is in the folder {}, whose files are read as data",
                                     output.label(), path, other_path));
      }
      if (resolved(path) != resolved(other_path)) continue;
      // A new archive may take the place of the one that it is made from.
      if (!other.is_output() && path == common.archive && is_hdf5(path)) continue;
      throw UsageError(
          fmt::format("{} and {} name the same file, {}", output.label(), other.label(), path));
    }
  }
}

}  // namespace

void check_outputs(const Options& options, const CommonOptions& common) {
  if (common.json && takes_standard_output(options)) {
    throw UsageError("--json and the output '-' cannot share standard output");
  }
  for (const Option& option : options) {
    if (!option.is_output()) continue;
    for (const std::string& path : texts_of(option)) {
      if (path == standard_output && option.rules.file == File::written) {
        throw UsageError(option.label() + " needs a file, not '-'; --json prints the results");
      }
      if (path == standard_output) continue;
      refuse_clash(option, path, options, common);
      check_output(path, common.overwrite);
    }
  }
}

bool takes_standard_output(const Options& options) {
  for (const Option& option : options) {
    if (option.is_output() && texts_of(option) == std::vector{std::string(standard_output)}) {
      return true;
    }
  }
  return false;
}

}  // namespace leanset::cli
