#include "audit/give_away_features.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <set>
#include <utility>

#include "base/joined.hpp"
#include "leaks/rules.hpp"
#include "table/counts.hpp"

namespace leanset {
namespace {

struct Marker {
  std::size_t feature = 0;
  Code code = 0;
  double number = 0;
  /// Of the normal rows, and of the attacks.
  std::array<double, 2> shares{};

  double share() const { return std::max(shares[0], shares[1]); }
};

/// Where normal traffic and attacks came from different machines, their settings mark the two. Such
/// a value need not be in most rows of its side, so no rule for the whole side shows it.
std::vector<Marker> find_markers(const Communicator& comm, const Table& shard) {
  constexpr double least_share = 1.0 / 3;
  constexpr double least_ratio = 100;
  const auto side_of = [&](std::size_t label) { return label < shard.normal_classes() ? 0 : 1; };
  std::array<Weight, 2> totals{};
  for (std::size_t label = 0; const Weight rows : class_weights(shard)) {
    totals[side_of(label++)] += rows;
  }
  comm.sum_each(totals);
  // With fewer rows, a value that none of them has might not be rare.
  if (static_cast<double>(std::ranges::min(totals)) < least_ratio / least_share) return {};

  std::vector<Marker> own;
  for_each_owned_feature(
      comm, shard, [&](std::size_t feature, const Column& column, const Counts& counts) {
        Marker best;
        for (auto next = counts.begin(); next != counts.end();) {
          Marker one{feature, next->code, column.is_numeric() ? column.numbers[next->code] : 0};
          std::array<Weight, 2> rows{};
          for (; next != counts.end() && next->code == one.code; ++next) {
            rows[side_of(next->label)] += next->weight;
          }
          for (const int side : {0, 1}) {
            one.shares[side] = static_cast<double>(rows[side]) / static_cast<double>(totals[side]);
          }
          const bool is_one_sided = one.share() >= least_ratio * std::ranges::min(one.shares);
          if (is_one_sided && one.share() > best.share()) best = one;
        }
        if (best.share() >= least_share) own.push_back(best);
      });
  std::vector<Marker> all = joined(comm.all_gather(own));
  std::ranges::sort(all, {},
                    [](const Marker& one) { return std::pair(-one.share(), one.feature); });
  return all;
}

std::string value_of(const Marker& marker, const Column& column) {
  if (marker.code == missing_code) return "missing";
  return column.is_numeric() ? fmt::to_string(marker.number) : column.words[marker.code];
}

}  // namespace

std::vector<std::size_t> find_give_away_features(const Communicator& comm, const Table& shard,
                                                 Audit& audit) {
  constexpr double least_f1 = 0.5;
  const bool has_attacks = shard.has_normal_class && shard.normal_classes() < shard.classes.size();
  const leaks::Against against = has_attacks ? leaks::Against::normal : leaks::Against::all_others;
  std::set<std::size_t> features;
  std::set<ClassId> served;
  for (const leaks::Rule& rule : leaks::find_rules(comm, shard, against, least_f1)) {
    const bool is_best = served.insert(rule.label).second;
    if (!is_best && !leaks::gives_away(rule)) continue;
    const Column& column = shard.features[rule.feature];
    const GiveAway found{column.name,
                         rule.label == leaks::all_attacks ? "" : shard.classes[rule.label],
                         leaks::describe(rule, column), rule.f1};
    if (is_best) audit.best_features.push_back(found);
    if (!leaks::gives_away(rule)) continue;
    audit.give_aways.push_back(found);
    features.insert(rule.feature);
  }
  for (const Marker& marker : find_markers(comm, shard)) {
    const Column& column = shard.features[marker.feature];
    audit.markers.push_back(
        {column.name, value_of(marker, column), marker.shares[0], marker.shares[1]});
    features.insert(marker.feature);
  }
  return {features.begin(), features.end()};
}

}  // namespace leanset
