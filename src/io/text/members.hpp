#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "io/text/bytes.hpp"

namespace leanset::io {

/// Whether a file is no table by its name alone, such as README.txt, paper.pdf or Spark's _SUCCESS.
bool is_named_as_note(std::string_view path);

/// The members of a zip or tar file, but for the notes that come with its table.
std::unique_ptr<ByteSource> without_notes(std::unique_ptr<ByteSource> archive);

/// What users are told of the files or members of `input` that were taken for notes.
std::string passed_over_note(std::string_view input, const std::vector<std::string>& names);

}  // namespace leanset::io
