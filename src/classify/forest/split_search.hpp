#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "base/random.hpp"
#include "classify/forest/gini.hpp"
#include "classify/forest/node_rows.hpp"

namespace leanset::forest {

/// Rows whose level of the feature is above the cut go right.
struct Question {
  std::uint32_t feature;
  Level cut;
};

/// Chooses how to split the nodes of one tree after another.
class SplitSearch {
 public:
  /// `counts` says how often each row is in the current bootstrap.
  SplitSearch(const Levels& levels, std::span<const Weight> counts, std::size_t classes);

  /// A tree must not depend on those that were grown before it.
  void start_tree();
  /// Nothing if all the node's rows have the same levels.
  std::optional<Question> choose(const NodeRows& node, Random& random);

 private:
  SearchRows list_rows(const NodeRows& node);
  SearchRows sample_rows(const NodeRows& node, Random& random);
  std::span<const std::uint32_t> draw_features(std::size_t first, std::size_t count,
                                               Random& random);
  void propose_cuts(const SearchRows& rows);
  Level refine(const SearchRows& rows, BestCandidate best);
  std::optional<Question> any_question(const NodeRows& node) const;
  const Level* levels_of(Row row) const { return by_row_ + row * features_.size(); }

  const Level* by_row_;
  std::span<const Weight> counts_;
  /// A node's features are the first of these, in a shuffle that goes only as far as it must.
  std::vector<std::uint32_t> features_;
  std::size_t tries_;
  std::vector<SearchRows::Entry> entries_;
  std::vector<ClassRun> runs_;
  std::vector<ClassWeights> weights_;
  std::vector<Level> nearby_;
  Candidates candidates_{};
};

}  // namespace leanset::forest
