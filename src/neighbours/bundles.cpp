#include "neighbours/bundles.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <tuple>
#include <utility>

#include "base/sort.hpp"
#include "parallel/node_memory.hpp"
#include "table/distinct.hpp"

namespace leanset {
namespace {

/// A code is rare if at most this many rows have it.
constexpr Row few_rows = 256;
constexpr Code no_code = std::numeric_limits<Code>::max();

RowGroups group_by_point_and_class(const Space& space, const Table& table,
                                   std::span<const Row> rows) {
  Table some = take_rows(take_features(table, space.features()), rows);
  some.features.push_back({.words = table.classes, .codes = some.labels});
  return group_by_features(some);
}

/// Each group's first row, with the weight of all.
Sample heads_of(const Communicator& comm, const RowGroups& groups, const Sample& sample) {
  Sample heads{groups.first_row, std::vector<Weight>(groups.first_row.size())};
  for (Row& row : heads.rows) row = sample.rows[row];
  for (std::size_t i = 0; i < groups.group_of_row.size(); ++i) {
    heads.weights[groups.group_of_row[i]] += sample.weights[i];
  }
  const Array<Row> rows = share_on_node<Row>(comm, std::move(heads.rows));
  const Array<Weight> weights = share_on_node<Weight>(comm, std::move(heads.weights));
  return {{rows.begin(), rows.end()}, {weights.begin(), weights.end()}};
}

/// The sample's rows in the order of their groups' places, and where each place starts.
std::pair<Sample, std::vector<Row>> by_place(const Tree& tree, const RowGroups& groups,
                                             const Sample& heads, const Sample& sample) {
  std::vector<Row> place_of(heads.rows.size());
  for (Row place = 0; place < place_of.size(); ++place) {
    place_of[std::ranges::lower_bound(heads.rows, tree.rows[place]) - heads.rows.begin()] = place;
  }
  std::vector<Row> starts(place_of.size() + 1);
  for (const Row group : groups.group_of_row) ++starts[place_of[group]];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  Sample ordered = sample;
  for (std::size_t i = groups.group_of_row.size(); i-- > 0;) {
    const Row at = --starts[place_of[groups.group_of_row[i]]];
    ordered.rows[at] = sample.rows[i];
    ordered.weights[at] = sample.weights[i];
  }
  return {std::move(ordered), std::move(starts)};
}

}  // namespace

// The node's leader does what takes memory for each row, and shares the results.
Bundles::Bundles(const Communicator& comm, const Table& table, const Sample& sample, Tree& tree) {
  const Space& space = tree.space;
  Table merged = table;
  for (const std::size_t axis : space.many_valued_axes()) {
    Column& column = merged.features[space.features()[axis]];
    directories_.push_back({axis, column.codes});
    column.codes = directories_.back().merge_rare_codes(column.dictionary_size(), sample.rows);
  }
  RowGroups groups;
  if (comm.is_node_leader()) groups = group_by_point_and_class(space, merged, sample.rows);
  const Sample heads = heads_of(comm, groups, sample);
  tree = index_rows(comm, space, merged, heads);

  Sample members;
  std::vector<Row> starts;
  if (comm.is_node_leader()) std::tie(members, starts) = by_place(tree, groups, heads, sample);
  for (Directory& directory : directories_) {
    const Codes& in_tree = merged.features[space.features()[directory.axis]].codes;
    std::vector<std::uint64_t> entries;
    for (std::size_t at = 0; at < members.rows.size(); ++at) {
      if (in_tree[members.rows[at]] != directory.stand_in) continue;
      entries.push_back(std::uint64_t{directory.codes[members.rows[at]]} << 32 | at);
    }
    sort_keys(entries);
    directory.entries = share_on_node<std::uint64_t>(comm, std::move(entries));
  }
  rows_ = share_on_node<Row>(comm, std::move(members.rows));
  weights_ = share_on_node<Weight>(comm, std::move(members.weights));
  starts_ = share_on_node<Row>(comm, std::move(starts));
}

Codes Bundles::Directory::merge_rare_codes(std::size_t dictionary_size, std::span<const Row> rows) {
  std::vector<Row> counts(dictionary_size);
  codes.visit([&](auto of_rows) {
    for (const Row row : rows) ++counts[of_rows[row]];
  });
  stand_in = std::ranges::find_if(counts, [](Row n) { return n <= few_rows; }) - counts.begin();
  std::vector<Code> merged(dictionary_size, stand_in);
  for (Code code = 0; code < dictionary_size; ++code) {
    if (counts[code] > few_rows) common.push_back(merged[code] = code);
  }
  return recode(codes, merged, dictionary_size);
}

std::span<const std::uint64_t> Bundles::Directory::rows_with(Code code) const {
  return std::ranges::equal_range(entries.span(), code, {},
                                  [](std::uint64_t entry) -> Code { return entry >> 32; });
}

void Bundles::restore_codes(Row row, std::span<double> point) const {
  for (const Directory& directory : directories_) point[directory.axis] = directory.codes[row];
}

// A bundle's distance is too long for its sharers, never too short. So the k nearest copies among
// the bundles reach at least as far as the true ones.
void Bundles::search(const Tree& tree, std::span<const double> queries, std::span<Nearest> nearest,
                     std::size_t listed) const {
  const std::size_t width = tree.space.width();
  std::vector<std::vector<Row>> sharers(nearest.size());
  // Queries in a row that are equal but for their rare codes need one search between them.
  std::vector<std::size_t> search_of(nearest.size());
  std::vector<double> points;
  std::vector<Nearest> bundles;
  std::vector<double> point(width);
  for (std::size_t query = 0; query < nearest.size(); ++query) {
    std::copy_n(&queries[query * width], width, point.begin());
    sharers[query] = offer_sharers(tree, point, nearest[query]);
    double reach = nearest[query].reach();
    if (!bundles.empty() && bundles.back().k() == nearest[query].k() &&
        std::equal(point.begin(), point.end(), points.end() - width)) {
      reach = std::max(reach, bundles.back().reach());
    } else {
      points.insert(points.end(), point.begin(), point.end());
      bundles.emplace_back();
    }
    bundles.back().reset(nearest[query].k(), reach);
    search_of[query] = bundles.size() - 1;
  }
  search_cheapest_way(tree, points, bundles);
  for (std::size_t query = 0; query < nearest.size(); ++query) {
    for (const Neighbour& bundle : bundles[search_of[query]].found()) {
      offer_others(bundle, sharers[query], listed, nearest[query]);
    }
  }
}

std::vector<Row> Bundles::offer_sharers(const Tree& tree, std::span<double> query,
                                        Nearest& nearest) const {
  std::vector<std::pair<Row, const Directory*>> shared;
  for (const Directory& directory : directories_) {
    const auto code = static_cast<Code>(query[directory.axis]);
    if (std::ranges::binary_search(directory.common, code)) continue;
    for (const std::uint64_t entry : directory.rows_with(code))
      shared.emplace_back(entry, &directory);
    query[directory.axis] = no_code;
  }
  std::ranges::sort(shared);

  std::vector<Row> sharers;
  for (auto next = shared.begin(); next != shared.end();) {
    const Row at = next->first;
    const auto end = std::find_if(next, shared.end(), [&](auto pair) { return pair.first != at; });
    const Row place = std::ranges::upper_bound(starts_, at) - starts_.begin() - 1;
    for (auto on = next; on != end; ++on) query[on->second->axis] = on->second->stand_in;
    const double* const point = &tree.points[place * query.size()];
    nearest.offer(
        {distance_between(tree.space, query.data(), point), weights_[at], rows_[at], place});
    for (; next != end; ++next) query[next->second->axis] = no_code;
    sharers.push_back(at);
  }
  return sharers;
}

void Bundles::offer_others(Neighbour bundle, std::span<const Row> sharers, std::size_t listed,
                           Nearest& nearest) const {
  if (bundle.distance > nearest.reach()) return;
  const Row first = starts_[bundle.place];
  sharers = {std::ranges::lower_bound(sharers, first),
             std::ranges::lower_bound(sharers, starts_[bundle.place + 1])};
  Weight left = bundle.weight;
  for (const Row at : sharers) left -= weights_[at];
  std::size_t offered = 0;
  for (Row at = first; left > 0; ++at) {
    if (std::ranges::binary_search(sharers, at)) continue;
    bundle.row = rows_[at];
    bundle.weight = offered++ < listed ? weights_[at] : left;
    left -= bundle.weight;
    nearest.offer(bundle);
  }
}

}  // namespace leanset
