#include "neighbours/inverted_index.hpp"

#include <algorithm>
#include <cassert>
#include <limits>
#include <numeric>
#include <tuple>
#include <utility>

#include "base/sort.hpp"
#include "neighbours/search.hpp"
#include "parallel/host_memory.hpp"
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
Sample first_rows_of(const Communicator& comm, const RowGroups& groups, const Sample& sample) {
  Sample firsts{groups.first_row, std::vector<Weight>(groups.first_row.size())};
  for (Row& row : firsts.rows) row = sample.rows[row];
  for (std::size_t i = 0; i < groups.group_of_row.size(); ++i) {
    firsts.weights[groups.group_of_row[i]] += sample.weights[i];
  }
  const Array<Row> rows = share_on_host<Row>(comm, std::move(firsts.rows));
  const Array<Weight> weights = share_on_host<Weight>(comm, std::move(firsts.weights));
  return {{rows.begin(), rows.end()}, {weights.begin(), weights.end()}};
}

/// The sample's rows in the order of their groups' places, and where each place starts.
std::pair<Sample, std::vector<Row>> by_place(const Tree& tree, const RowGroups& groups,
                                             const Sample& firsts, const Sample& sample) {
  std::vector<Row> place_of(firsts.rows.size());
  for (Row place = 0; place < place_of.size(); ++place) {
    place_of[std::ranges::lower_bound(firsts.rows, tree.rows[place]) - firsts.rows.begin()] = place;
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

// The host's leader does what takes memory for each row, and shares the results.
InvertedIndex::InvertedIndex(const Communicator& comm, const Table& table, const Sample& sample,
                             Tree& tree) {
  const Space& space = tree.space;
  Table merged = table;
  for (const std::size_t axis : space.many_valued_axes()) {
    Column& column = merged.features[space.features()[axis]];
    postings_.push_back({axis, column.codes});
    column.codes = postings_.back().merge_rare_codes(column.dictionary_size(), sample.rows);
  }
  RowGroups groups;
  if (comm.is_host_leader()) groups = group_by_point_and_class(space, merged, sample.rows);
  const Sample firsts = first_rows_of(comm, groups, sample);
  tree = build_tree(comm, space, merged, firsts);

  Sample members;
  std::vector<Row> starts;
  if (comm.is_host_leader()) std::tie(members, starts) = by_place(tree, groups, firsts, sample);
  for (Postings& postings : postings_) {
    const Codes& in_tree = merged.features[space.features()[postings.axis]].codes;
    std::vector<std::uint64_t> entries;
    for (std::size_t at = 0; at < members.rows.size(); ++at) {
      if (in_tree[members.rows[at]] != postings.rare_code) continue;
      entries.push_back(std::uint64_t{postings.codes[members.rows[at]]} << 32 | at);
    }
    sort_keys(entries);
    postings.entries = share_on_host<std::uint64_t>(comm, std::move(entries));
  }
  rows_ = share_on_host<Row>(comm, std::move(members.rows));
  weights_ = share_on_host<Weight>(comm, std::move(members.weights));
  starts_ = share_on_host<Row>(comm, std::move(starts));
}

Codes InvertedIndex::Postings::merge_rare_codes(std::size_t dictionary_size,
                                                std::span<const Row> rows) {
  std::vector<Row> counts(dictionary_size);
  codes.visit([&](auto of_rows) {
    for (const Row row : rows) ++counts[of_rows[row]];
  });
  rare_code = std::ranges::find_if(counts, [](Row n) { return n <= few_rows; }) - counts.begin();
  std::vector<Code> merged(dictionary_size, rare_code);
  for (Code code = 0; code < dictionary_size; ++code) {
    if (counts[code] <= few_rows) continue;
    merged[code] = code;
    common.push_back(code);
  }
  return recode(codes, merged, dictionary_size);
}

std::span<const std::uint64_t> InvertedIndex::Postings::rows_with(Code code) const {
  return std::ranges::equal_range(entries.span(), code, {},
                                  [](std::uint64_t entry) -> Code { return entry >> 32; });
}

void InvertedIndex::restore_codes(Row row, std::span<double> point) const {
  for (const Postings& postings : postings_) point[postings.axis] = postings.codes[row];
}

// A group's distance overstates that of its matching rows, and is exact for the others. So the k
// nearest copies among the groups reach at least as far as the true ones.
void InvertedIndex::search(const Tree& tree, std::span<const double> queries,
                           std::span<Nearest> nearest, std::size_t listed) const {
  const std::size_t width = tree.space.width();
  std::vector<std::vector<Row>> matches(nearest.size());
  // Consecutive queries that differ only in their rare codes share one search.
  std::vector<std::size_t> search_of(nearest.size());
  std::vector<double> points;
  std::vector<Nearest> groups;
  std::vector<double> point(width);
  for (std::size_t query = 0; query < nearest.size(); ++query) {
    std::copy_n(&queries[query * width], width, point.begin());
    matches[query] = offer_matches(tree, point, nearest[query]);
    double reach = nearest[query].reach();
    if (!groups.empty() && groups.back().k() == nearest[query].k() &&
        std::equal(point.begin(), point.end(), points.end() - width)) {
      reach = std::max(reach, groups.back().reach());
    } else {
      points.insert(points.end(), point.begin(), point.end());
      groups.emplace_back();
    }
    groups.back().reset(nearest[query].k(), reach);
    search_of[query] = groups.size() - 1;
  }
  find_nearest(tree, points, groups);
  for (std::size_t query = 0; query < nearest.size(); ++query) {
    for (const Neighbour& group : groups[search_of[query]].found()) {
      offer_others(group, matches[query], listed, nearest[query]);
    }
  }
}

std::vector<Row> InvertedIndex::offer_matches(const Tree& tree, std::span<double> query,
                                              Nearest& nearest) const {
  std::vector<std::pair<Row, const Postings*>> shared;
  for (const Postings& postings : postings_) {
    const auto code = static_cast<Code>(query[postings.axis]);
    if (std::ranges::binary_search(postings.common, code)) continue;
    for (const std::uint64_t entry : postings.rows_with(code)) {
      shared.emplace_back(static_cast<Row>(entry), &postings);
    }
    query[postings.axis] = no_code;
  }
  std::ranges::sort(shared);

  std::vector<Row> matches;
  for (auto next = shared.begin(); next != shared.end();) {
    const Row at = next->first;
    const auto end = std::find_if(next, shared.end(), [&](auto pair) { return pair.first != at; });
    const Row place = std::ranges::upper_bound(starts_, at) - starts_.begin() - 1;
    for (auto on = next; on != end; ++on) query[on->second->axis] = on->second->rare_code;
    const double* const point = &tree.points[place * query.size()];
    nearest.offer(
        {distance_between(tree.space, query.data(), point), weights_[at], rows_[at], place});
    for (; next != end; ++next) query[next->second->axis] = no_code;
    matches.push_back(at);
  }
  return matches;
}

void InvertedIndex::offer_others(Neighbour group, std::span<const Row> matches, std::size_t listed,
                                 Nearest& nearest) const {
  if (group.distance > nearest.reach()) return;
  const Row first = starts_[group.place];
  matches = {std::ranges::lower_bound(matches, first),
             std::ranges::lower_bound(matches, starts_[group.place + 1])};
  Weight left = group.weight;
  for (const Row at : matches) left -= weights_[at];
  std::size_t offered = 0;
  for (Row at = first; left > 0; ++at) {
    assert(at < starts_[group.place + 1]);
    if (std::ranges::binary_search(matches, at)) continue;
    group.row = rows_[at];
    group.weight = offered++ < listed ? weights_[at] : left;
    left -= group.weight;
    nearest.offer(group);
  }
}

}  // namespace leanset
