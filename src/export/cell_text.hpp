#pragma once

#include <string>
#include <string_view>

namespace leanset {

enum class ExportFormat { csv, arff };

/// A name or a categorical value as a file holds it: guarded against spreadsheets, and quoted if
/// need be.
std::string cell_text(std::string_view text, ExportFormat format);

}  // namespace leanset
