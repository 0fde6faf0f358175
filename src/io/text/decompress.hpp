#pragma once

#include <memory>

#include "io/text/bytes.hpp"

namespace leanset::io {

/// What a gzip, zip, xz, zstd or bzip2 file holds, with its checksums verified, or else the file.
std::unique_ptr<ByteSource> decompress(std::unique_ptr<File> file);

}  // namespace leanset::io
