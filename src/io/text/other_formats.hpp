#pragma once

#include <string_view>

// Formats that are not read are refused by name, with a way to convert them.

namespace leanset::io {

bool is_parquet(std::string_view start);

/// Throws an Error if these are the first bytes of such a format.
void refuse_other_format(std::string_view input, std::string_view start);

[[noreturn]] void refuse_spreadsheet(std::string_view input);

}  // namespace leanset::io
