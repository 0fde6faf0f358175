#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "leanset/context.hpp"
#include "leanset/data.hpp"
#include "leanset/results.hpp"

namespace leanset {

struct RankOptions {
  ReadOptions reading;
  /// About how many distinct rows ReliefF takes as queries. By default all of them, or a sample of
  /// large data (see docs/reduction.md).
  std::optional<std::int64_t> queries;
  std::uint64_t seed = 1;
};

/// One entry for each feature in every vector. It is the same on every rank.
struct Ranking {
  std::vector<std::string> features;
  std::vector<double> info_gain;
  std::vector<double> chi_squared;
  std::vector<double> gain_ratio;
  std::vector<double> symmetric_uncertainty;
  std::vector<double> relieff;
  /// The standard error that sampling the queries adds: 0 when every row was one.
  std::vector<double> relieff_error;
  std::int64_t distinct_rows = 0;
  std::int64_t relieff_queries = 0;
};

/// The features that ReliefF, chi-squared or information gain puts above its mean, in rising
/// order. If none stands out (there is one feature, or all score alike), all are kept.
std::vector<std::size_t> selected_features(const Ranking& ranking);

/// Scores the features. The results have a DataSummary and a Ranking.
Results rank(const Input& input, const RankOptions& options = {}, const Context& context = {});

}  // namespace leanset
