#pragma once

#include <span>
#include <string>

namespace leanset {

struct NamedFile {
  /// What a message calls it: an option, or a few words.
  std::string role;
  std::string path;
};

/// Throws a UsageError if an output would replace an input or another output, under any name, or
/// would land in a folder of inputs. Empty paths, and an output of "-", are passed over.
void refuse_clashes(std::span<const NamedFile> outputs, std::span<const NamedFile> inputs);

/// Whether the paths lead to one file, which need not exist yet.
bool is_same_file(const std::string& one, const std::string& other);

}  // namespace leanset
