#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <tuple>
#include <vector>

namespace leanset::xgb {

struct Node {
  enum class Kind : std::uint8_t { leaf, threshold, categories };

  Kind kind = Kind::leaf;
  bool missing_goes_left = false;
  std::uint32_t input = 0;
  /// Places in `Trees::nodes`.
  std::uint32_t left = 0;
  std::uint32_t right = 0;
  /// A leaf's value, or the threshold below which a row goes left.
  float value = 0;
  /// The categories that go right, as a set of bits in `Trees::category_bits`.
  std::uint32_t first_word = 0;
  std::uint32_t words = 0;
};

/// Boosted trees as plain data, which ranks can send and threads can share.
struct Trees {
  struct Root {
    std::uint32_t node;
    /// The margin that this tree adds to. There is one for each class, or one for two classes.
    std::uint32_t margin;
  };

  std::vector<Root> roots;
  std::vector<Node> nodes;
  std::vector<std::uint64_t> category_bits;
  /// For each margin, what it is before any tree.
  std::vector<double> intercepts;

  auto fields() { return std::tie(roots, nodes, category_bits, intercepts); }
};

/// Reads a model in XGBoost's JSON schema. It leaves the intercepts empty.
Trees read_trees(std::string_view json);

/// The rows that go down a tree together.
inline constexpr std::size_t group_rows = 64;

/// Adds each tree's leaf to `sums`, [margin, row], for a group of rows. A row's cell is at
/// `cells[input * stride + row]`.
void add_leaves(const Trees& trees, const float* cells, std::size_t stride, float* sums);

}  // namespace leanset::xgb
