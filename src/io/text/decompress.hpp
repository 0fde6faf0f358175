#pragma once

#include <memory>

#include "io/text/source.hpp"

namespace leanset::io {

/// What a gzip, zip, xz, zstd or bzip2 file holds, with its checksums verified, or else the file.
std::unique_ptr<Source> decompress(std::unique_ptr<File> file);

}  // namespace leanset::io
