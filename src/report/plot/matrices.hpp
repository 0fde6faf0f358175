#pragma once

#include <string>

namespace leanset::plot {

/// A cell of a confusion matrix. Rounding never makes some rows look like none, or like all.
std::string percent_text(double share, bool with_decimal);

}  // namespace leanset::plot
