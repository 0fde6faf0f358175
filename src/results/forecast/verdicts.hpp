#pragma once

#include <string>
#include <vector>

#include "fit/targets.hpp"

namespace leanset {

/// The sentences that answer one target.
std::string target_answer(const Points& points, const Need& need);
/// Which of several targets decides, and what that means for them all.
std::string deciding_answer(const Points& points, const std::vector<Need>& needs);

}  // namespace leanset
