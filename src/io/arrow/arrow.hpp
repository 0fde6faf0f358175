#pragma once

#include "io/parquet/plugin.hpp"

// This folder is the plugin that io/parquet/plugin.hpp describes. It is built only where Apache
// Arrow is found, and it calls nothing in the library.

namespace leanset::io {

class ArrowPlugin final : public ParquetPlugin {
 public:
  std::unique_ptr<ParquetReader> open_reader(const std::string& path) const override;
  std::unique_ptr<ParquetWriter> open_writer(const roles::Names& names,
                                             const std::string& scratch_path) const override;
};

}  // namespace leanset::io
