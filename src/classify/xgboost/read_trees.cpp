// XGBoost's JSON schema ("Introduction to Model IO", in its manual) gives each tree as flat arrays
// of numbers, and each array's name occurs once in a tree. A general parser would refuse the NaN
// that some versions write for the threshold of a categorical split.

#include <fast_float/fast_float.h>
#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <string>
#include <type_traits>

#include "classify/xgboost/trees.hpp"
#include "leanset/error.hpp"

namespace leanset::xgb {
namespace {

void require(bool holds) {
  if (!holds) throw Error("this version of XGBoost gives its models in a form that is not known");
}

/// The first array of this name in the text.
template <class T>
std::vector<T> read_array(std::string_view text, std::string_view name) {
  const std::string opening = fmt::format("\"{}\":[", name);
  const std::size_t start = text.find(opening);
  require(start != std::string_view::npos);
  const char* const end = text.data() + text.size();
  std::vector<T> values;
  for (const char* at = text.data() + start + opening.size(); at != end && *at != ']';) {
    // A float that is read as a double is rounded twice, and may become its neighbour.
    std::conditional_t<std::is_same_v<T, float>, float, double> value = 0;
    const auto [after, error] = fast_float::from_chars(at + (*at == ',' ? 1 : 0), end, value);
    require(error == std::errc());
    values.push_back(static_cast<T>(value));
    at = after;
  }
  return values;
}

void read_categories(std::string_view tree, std::span<Node> nodes,
                     std::vector<std::uint64_t>& bits) {
  const auto splits = read_array<std::size_t>(tree, "categories_nodes");
  const auto starts = read_array<std::size_t>(tree, "categories_segments");
  const auto sizes = read_array<std::size_t>(tree, "categories_sizes");
  const auto categories = read_array<std::uint32_t>(tree, "categories");
  for (std::size_t split = 0; split < splits.size(); ++split) {
    Node& node = nodes[splits[split]];
    node.kind = Node::Kind::categories;
    node.first_word = bits.size();
    for (const std::uint32_t category :
         std::span(categories).subspan(starts[split], sizes[split])) {
      node.words = std::max(node.words, category / 64 + 1);
      bits.resize(node.first_word + node.words);
      bits[node.first_word + category / 64] |= std::uint64_t{1} << category % 64;
    }
  }
}

void read_tree(std::string_view tree, std::uint32_t margin, Trees& trees) {
  const auto lefts = read_array<std::int32_t>(tree, "left_children");
  const auto rights = read_array<std::int32_t>(tree, "right_children");
  const auto inputs = read_array<std::uint32_t>(tree, "split_indices");
  const auto values = read_array<float>(tree, "split_conditions");
  const auto missing_goes_left = read_array<std::uint8_t>(tree, "default_left");
  const auto root = static_cast<std::uint32_t>(trees.nodes.size());
  trees.roots.push_back({root, margin});
  for (std::size_t at = 0; at < lefts.size(); ++at) {
    trees.nodes.push_back({.kind = lefts[at] < 0 ? Node::Kind::leaf : Node::Kind::threshold,
                           .missing_goes_left = missing_goes_left[at] != 0,
                           .input = inputs[at],
                           .left = root + lefts[at],
                           .right = root + rights[at],
                           .value = values[at]});
  }
  read_categories(tree, std::span(trees.nodes).subspan(root), trees.category_bits);
}

}  // namespace

Trees read_trees(std::string_view json) {
  Trees trees;
  std::size_t start = json.find("\"trees\":[");
  for (const std::uint32_t margin : read_array<std::uint32_t>(json, "tree_info")) {
    // XGBoost keeps members in a std::map (xgboost/json.h), so this one follows a tree's arrays.
    const std::size_t end = json.find("\"tree_param\"", start);
    require(end != std::string_view::npos);
    read_tree(json.substr(start, end - start), margin, trees);
    start = end + 1;
  }
  return trees;
}

}  // namespace leanset::xgb
