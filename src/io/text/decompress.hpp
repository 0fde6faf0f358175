#pragma once

#include <memory>
#include <string_view>

#include "io/text/bytes.hpp"

namespace leanset::io {

/// Whether these are the first bytes of a file that `decompress` would open.
bool is_packed(std::string_view start);

/// What a gzip, xz, zstd, bzip2, zip or tar file holds, with its checksums verified, or else the
/// file. A tar file may be compressed, and so may a member.
std::unique_ptr<ByteSource> decompress(std::unique_ptr<File> file);

}  // namespace leanset::io
