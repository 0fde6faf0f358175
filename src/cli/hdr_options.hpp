#pragma once

#include <string>

#include "cli/command.hpp"
#include "leanset/reduce/hdr.hpp"

namespace leanset::cli {

// For every command that runs HDR.

/// The name stays empty unless the option is given.
inline Option scale_option(std::string& name) {
  return {"--scale",
          "HOW",
          "what is binned; auto, the default, is asinh for heavy tails:",
          &name,
          {scale_names.begin(), scale_names.end()}};
}

inline Option no_weights_option(bool& no_weights) {
  return {"--no-weights", "", "forget how many rows were merged, as the paper does", &no_weights};
}

}  // namespace leanset::cli
