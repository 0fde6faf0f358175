#pragma once

#include <memory>

#include "io/source.hpp"
#include "io/text/bytes.hpp"
#include "parallel/communicator.hpp"

namespace leanset::io {

/// CSV, ARFF, JSON lines or a Zeek log, compressed or not.
std::unique_ptr<Source> open_text_source(const Communicator& comm, const FileLocation& file,
                                         const SourceOptions& options);

}  // namespace leanset::io
