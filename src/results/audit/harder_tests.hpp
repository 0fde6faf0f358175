#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "leanset/inspect.hpp"

namespace leanset {

/// A smaller fall in macro-F1 is not reported.
inline constexpr double least_mean_fall = 0.02;

/// How far a harder test lowers the scores of the classes that have enough test rows.
struct Fall {
  std::int64_t classes = 0;
  /// Their macro-F1 in the cross-validation, and in the harder test.
  double usual = 0;
  double harder = 0;
  /// The class that falls most, if its fall is significant.
  std::optional<std::size_t> worst_class;
  /// Whether the fall of the mean, or of a class, is large and not likely to be chance.
  bool is_significant = false;

  double mean() const { return usual - harder; }
};

Fall fall_in(const HarderTest& test);

/// Null if the audit has no test of this name.
const HarderTest* find_test(const Audit& audit, std::string_view name);

/// "on later traffic by 'ts'"
std::string title_of(const HarderTest& test);

/// "macro-F1 is 0.910 against 0.980, and the F1 of Bot is 0.420 against 0.970"
std::string scores_in(const Audit& audit, const HarderTest& test, const Fall& fall);

}  // namespace leanset
