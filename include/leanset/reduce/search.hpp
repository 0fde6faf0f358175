#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "leanset/classify/classifier.hpp"
#include "leanset/parallel/monitor.hpp"
#include "leanset/reduce/hdr.hpp"

namespace leanset {

struct SearchOptions {
  ClassifierOptions classifier{.name = "knn"};
  /// How far accuracy and macro-F may each fall below those of the unreduced rows.
  double max_loss = 0.005;
  /// Asks for the best result of at most this size, and not the smallest within the loss.
  std::optional<std::int64_t> max_rows;
  /// Where the search starts. Its `originals`, `weights`, `min_per_class` and `seed` hold for every
  /// candidate. With `condense`, condensing is tried for any classifier and not only for knn.
  HdrOptions start;
  bool search_bins = true;
  bool search_scale = true;
};

/// On the validation rows.
struct Quality {
  /// The mean over the folds, each of which trains on about four fifths of the data.
  std::int64_t rows = 0;
  double accuracy = 0;
  double macro_f = 0;
  /// The standard errors of their differences from the unreduced rows' scores.
  double accuracy_error = 0;
  double macro_f_error = 0;
};

enum class FeatureSet {
  selected,  ///< HDR's
  widened,   ///< those, and the ones that best tell each class from the others
  all,
};
inline constexpr std::array<std::string_view, 3> feature_set_names{"selected", "widened", "all"};

struct Candidate {
  FeatureSet feature_set = FeatureSet::selected;
  std::int64_t feature_count = 0;
  HdrOptions options;
  Quality quality;
};

struct Search {
  std::string classifier;
  double max_loss = 0;
  std::optional<std::int64_t> max_rows;
  int folds = 0;
  std::int64_t validation_rows = 0;
  Quality unreduced;
  /// Smallest first.
  std::vector<Candidate> candidates;
  std::size_t chosen = 0;

  /// The greater of the falls in accuracy and in macro-F, each plus so many standard errors.
  double loss(const Candidate& candidate, double errors = 0) const;
  bool within_loss(const Candidate& candidate) const { return loss(candidate) <= max_loss; }
  /// Among many candidates some pass by luck, so those that pass with room to spare come first.
  bool safely_within_loss(const Candidate& candidate) const {
    return loss(candidate, 1) <= max_loss;
  }
  /// Whether no other candidate is as small, as accurate and as high in macro-F.
  bool on_frontier(std::size_t candidate) const;
};

struct AutomaticReduction {
  Search search;
  Reduction reduction;
};

/// Searches for HDR's settings, the features and the thinning, then reduces all the rows with the
/// chosen ones. If no candidate is within the loss, the one that loses least is chosen.
AutomaticReduction reduce_automatically(const Communicator& comm, const Shard& distinct,
                                        const Ranking& ranking, const SearchOptions& options,
                                        Monitor& monitor);

}  // namespace leanset
