#include "io/parquet/plugin.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include "leanset/error.hpp"
#include "release_version.hpp"

namespace leanset::io {

// cmake/parquet.cmake puts the plugin's folder on the run path.
const ParquetPlugin& parquet_plugin(std::string_view path) {
  const std::string name = fmt::format("libleanset_parquet-{}.so", release_version);
  void* const library = dlopen(name.c_str(), RTLD_LAZY);
  void* const entry = library == nullptr ? nullptr : dlsym(library, "leanset_parquet_plugin");
  if (entry == nullptr) {
    throw Error(fmt::format(
        "{}: Parquet needs Apache Arrow's library, which this build of leanset lacks. Build "
        "leanset in the conda environment of environment.yml, or use its Python package with "
        "pandas, as in leanset.inspect(pandas.read_parquet(path)) [{}]",
        path, dlerror()));
  }
  return *reinterpret_cast<decltype(&leanset_parquet_plugin)>(entry)();
}

}  // namespace leanset::io
