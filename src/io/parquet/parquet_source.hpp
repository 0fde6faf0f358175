#pragma once

#include <memory>

#include "io/source.hpp"
#include "io/text/bytes.hpp"
#include "parallel/communicator.hpp"

namespace leanset::io {

/// Whether it is a file on disk that starts as Parquet does. A pipe is left as it is.
bool is_parquet_file(const FileLocation& file);

std::unique_ptr<Source> open_parquet_source(const Communicator& comm, const FileLocation& file,
                                            const SourceOptions& options);

}  // namespace leanset::io
