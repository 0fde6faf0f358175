#pragma once

#include <string>
#include <string_view>

namespace leanset {

enum class ExportFormat { csv, arff };

/// Whether a spreadsheet would run the text, less any leading apostrophes, as a formula. In CSV,
/// writing puts one more apostrophe before such text, and reading takes one away.
bool looks_like_formula(std::string_view text);

/// A name or a nominal value as a file holds it: guarded against spreadsheets, and quoted if need
/// be.
std::string cell_text(std::string_view text, ExportFormat format);

}  // namespace leanset
