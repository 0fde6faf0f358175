#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "leanset/classify/classifier.hpp"
#include "leanset/curve/curve.hpp"
#include "leanset/curve/pool.hpp"

namespace leanset {

enum class Sampling { random, stratified };
inline constexpr std::array<std::string_view, 2> sampling_names{"random", "stratified"};
/// Brings every class of a training sample up to the largest, or down to the smallest.
enum class Rebalance { none, over, under };
inline constexpr std::array<std::string_view, 3> rebalance_names{"none", "over", "under"};

/// The sizes if none are given, unless the data is large.
inline constexpr const char* even_default_sizes = "1%:50%:1%";

struct CurveOptions {
  /// Amounts and ranges (see parse_amounts). If empty, sizes up to half of the rows.
  std::vector<std::string> sizes;
  int repeats = 10;
  std::uint64_t seed = 1;
  Sampling sampling = Sampling::random;
  Rebalance rebalance = Rebalance::none;
  /// Draw only this class's rows, and train on all those of the others. It needs a fixed test set.
  std::string grow;
  ClassifierOptions classifier;
};

/// A curve with its sizes, and no trial measured yet.
Curve plan_curve(const Pool& pool, const CurveOptions& options);

/// Gives the curve the sizes and repeats of an earlier one too, and the trials that it has
/// measured.
void adopt_trials(Curve& curve, const Curve& earlier);

std::size_t count_measured_trials(const Curve& curve);

struct TrialHooks {
  /// On the root, after each trial is entered in the curve. `done` is a share of this run's work.
  std::function<void(double done)> measured = [](double) {};
  /// On every rank, between trials.
  std::function<bool()> should_stop = [] { return false; };
};

/// The ranks share the trials that the root's curve lacks, and the root enters their results.
/// Returns false if it was stopped before the last.
bool measure_curve(const Communicator& comm, const Pool& pool, const CurveOptions& options,
                   Curve& curve, const TrialHooks& hooks = {});

}  // namespace leanset
