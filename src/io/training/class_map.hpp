#pragma once

#include <string>

#include "io/read.hpp"
#include "io/training/renaming.hpp"

namespace leanset::io {

/// The classes that a file of labels and classes gives. It must list every label that was `seen`.
Renaming read_class_map(const std::string& path, const Renaming& seen, const ReadOptions& options);

}  // namespace leanset::io
