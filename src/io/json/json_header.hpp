#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "io/source.hpp"
#include "io/text/bytes.hpp"
#include "io/text/header.hpp"
#include "parallel/communicator.hpp"

// JSON lines have no header, so one is made of the keys of their rows.

namespace leanset::io {

bool is_json_lines(std::string_view text);

/// As `read_header`. It has the fields of the first row alone.
std::optional<TextHeader> read_json_header(const TextStart& opening, std::size_t start);

/// Gives the header the fields of all the file's rows. If there is no `file` to read them from, as
/// for a stream in a pipe, it adds the expected columns. All ranks call it together.
void complete_json_header(const Communicator& comm, const FileLocation* file,
                          const SourceOptions& options, TextHeader& header);

/// The strings in the array that a JSON object has under `key`. Any other text gives none.
Names strings_under(const std::string& json, std::string_view key);

}  // namespace leanset::io
