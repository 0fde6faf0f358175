#pragma once

#include <cstdint>
#include <vector>

#include "archive/layout.hpp"
#include "archive/reduction.hpp"
#include "archive/results.hpp"
#include "curve/curve.hpp"
#include "fit/analysis.hpp"
#include "leanset/compare.hpp"
#include "leanset/curve.hpp"
#include "leanset/evaluate.hpp"
#include "leanset/forecast.hpp"
#include "leanset/inspect.hpp"
#include "leanset/rank.hpp"

namespace leanset {

// Each names the members of one part of the Results, in the group that results.cpp gives it.

void lay_out(const ArchiveLayout& group, DataSummary& data);
void lay_out(const ArchiveLayout& group, Inspection& inspection);
void lay_out(const ArchiveLayout& group, Protocol& protocol);
void lay_out(const ArchiveLayout& group, Curve& curve);
void lay_out(const ArchiveLayout& group, Overlap& overlap);
void lay_out(const ArchiveLayout& group, Points& points);
void lay_out(const ArchiveLayout& group, Fits& fits);
void lay_out(const ArchiveLayout& group, Backtest& backtest);
void lay_out(const ArchiveLayout& group, Forecast& forecast);
void lay_out(const ArchiveLayout& group, Ranking& ranking);
void lay_out(const ArchiveLayout& group, Search& search);
void lay_out(const ArchiveLayout& group, ReductionRecord& record);
void lay_out(const ArchiveLayout& group, Evaluation& evaluation);
void lay_out(const ArchiveLayout& group, Comparison& comparison);

/// The axis of training sizes, which rise.
void lay_out_sizes(const ArchiveLayout& group, std::vector<std::int64_t>& sizes);

}  // namespace leanset
