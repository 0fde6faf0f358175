// Chooses the test rows of a holdout. It works on shards, and must meet a share of each class's
// weight with units of any size. So it goes through the units in the order of a seeded hash, and
// takes each one that brings the classes nearer to that share.

#include "table/split.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>
#include <utility>

#include "base/count_text.hpp"
#include "base/joined.hpp"
#include "base/option_name.hpp"
#include "base/random.hpp"
#include "leanset/error.hpp"
#include "table/distinct.hpp"
#include "table/row_hash.hpp"
#include "table/split_units.hpp"

namespace leanset {
namespace {

/// The rows of one class in a unit, which is known by its key.
struct Member {
  std::uint64_t key;
  Weight weight;
  std::int64_t label;
};

/// Takes the units that bring the classes nearer to their shares of the test rows.
class Quotas {
 public:
  Quotas(std::vector<Weight> totals, double share)
      : totals_(std::move(totals)),
        taken_(totals_.size()),
        offered_units_(totals_.size()),
        taken_units_(totals_.size()),
        most_units_(totals_),
        share_(share) {}

  /// The unit has one member for each of its classes.
  bool take(std::span<const Member> unit) {
    for (const Member& member : unit) ++offered_units_[member.label];
    double change = 0;  // in the sum of the squared errors of the shares
    for (const Member& member : unit) {
      const Weight total = totals_[member.label];
      if (taken_units_[member.label] == most_units_[member.label]) return false;
      if (taken_[member.label] + member.weight == total) return false;
      if (!may_overshoot_ && shortfall(member.label) < member.weight - 0.5) return false;
      const double error = static_cast<double>(taken_[member.label]) / total - share_;
      const double step = static_cast<double>(member.weight) / total;
      change += step * (2 * error + step);
    }
    if (change >= 0) return false;
    for (const Member& member : unit) {
      taken_[member.label] += member.weight;
      ++taken_units_[member.label];
    }
    return true;
  }

  /// Where one unit is most of a class, the share would take all the others, and leave a model that
  /// one to learn from. So training keeps at least half of its share of each class's units. Call it
  /// once every unit has been offered. If too many were taken, it starts afresh and returns true.
  bool limit_units() {
    bool took_too_many = false;
    for (std::size_t label = 0; label < totals_.size(); ++label) {
      most_units_[label] = std::ceil(offered_units_[label] * (1 + share_) / 2);
      took_too_many |= taken_units_[label] > most_units_[label];
    }
    if (!took_too_many) return false;
    std::ranges::fill(taken_, 0);
    std::ranges::fill(taken_units_, 0);
    return true;
  }

  /// From now on a unit may take a class past its share. Returns whether any class is short of it.
  bool allow_overshoot() {
    may_overshoot_ = true;
    for (std::size_t label = 0; label < totals_.size(); ++label) {
      if (shortfall(label) > 0.5) return true;
    }
    return false;
  }

 private:
  double shortfall(std::size_t label) const { return share_ * totals_[label] - taken_[label]; }

  bool may_overshoot_ = false;
  std::vector<Weight> totals_;
  std::vector<Weight> taken_;
  std::vector<std::int64_t> offered_units_;
  std::vector<std::int64_t> taken_units_;
  std::vector<std::int64_t> most_units_;
  double share_;
};

/// The keys taken, in rising order, when the ranks' units are offered in the order of their keys.
Hashes offer_units(const std::vector<std::vector<Member>>& parts, Quotas& quotas) {
  std::vector<Member> members = joined(parts);
  Hashes keys(members.size());
  std::ranges::transform(members, keys.begin(), &Member::key);
  const std::vector<Row> order = order_by_hash(keys);

  Hashes taken;
  std::vector<Member> unit;
  for (std::size_t at = 0; at < order.size(); ++at) {
    const Member& member = members[order[at]];
    const auto place = std::ranges::lower_bound(unit, member.label, {}, &Member::label);
    if (place != unit.end() && place->label == member.label) {
      place->weight += member.weight;
    } else {
      unit.insert(place, member);
    }
    if (at + 1 < order.size() && keys[order[at + 1]] == member.key) continue;
    if (quotas.take(unit)) taken.push_back(member.key);
    unit.clear();
  }
  return taken;
}

/// Offers the units of these rows, which are in the order of their keys. A choice depends on those
/// before it, so every rank makes them all, a range of keys at a time.
void offer_rows(const Communicator& comm, const Table& table, const Hashes& keys,
                const std::vector<Row>& order, Quotas& quotas, Flags& is_test) {
  constexpr std::int64_t rows_in_a_range = 1 << 19;
  const std::uint64_t ranges = comm.sum(table.rows()) / rows_in_a_range + 1;
  auto next = order.begin();
  for (std::uint64_t range = 0; range < ranges; ++range) {
    const auto first = next;
    std::vector<Member> members;
    for (; next != order.end() && scale_bits(keys[*next], ranges) == range; ++next) {
      const Member member{keys[*next], 0, table.labels[*next]};
      if (next == first || members.back().key != member.key ||
          members.back().label != member.label) {
        members.push_back(member);
      }
      members.back().weight += table.weight(*next);
    }
    const Hashes taken = offer_units(comm.all_gather(members), quotas);
    auto found = taken.begin();
    for (const Row row : std::span(first, next)) {
      while (found != taken.end() && *found < keys[row]) ++found;
      is_test[row] = found != taken.end() && *found == keys[row];
    }
  }
}

Flags choose_units(const Communicator& comm, const Table& table, Hashes keys, Quotas quotas,
                   std::uint64_t seed) {
  const std::uint64_t salt = Random(seed).bits();
  for (std::uint64_t& key : keys) key = scramble(key ^ salt);
  std::vector<Row> order = order_by_hash(keys);
  Flags is_test(table.rows());
  offer_rows(comm, table, keys, order, quotas, is_test);
  if (quotas.limit_units()) offer_rows(comm, table, keys, order, quotas, is_test);
  // One row's copies can be half of a class, so a unit that overshoots is taken only at the end.
  if (quotas.allow_overshoot()) {
    std::erase_if(order, [&](Row row) { return is_test[row]; });
    offer_rows(comm, table, keys, order, quotas, is_test);
  }
  return is_test;
}

/// Up to `most`. Nearly all data reaches that in its first rows, and no others are then hashed.
std::size_t count_distinct_rows(const Communicator& comm, const Table& shard, std::size_t most) {
  std::vector<Row> first_rows(std::min<std::size_t>(shard.rows(), 1000));
  std::iota(first_rows.begin(), first_rows.end(), Row{0});
  std::set<std::uint64_t> distinct;
  const auto add = [&](const Hashes& hashes) {
    for (std::size_t at = 0; at < hashes.size() && distinct.size() < most; ++at) {
      distinct.insert(hashes[at]);
    }
  };
  add(hash_features(take_rows(shard, first_rows)));
  if (distinct.size() < most) add(hash_features(shard));
  add(joined(comm.all_gather(Hashes(distinct.begin(), distinct.end()))));
  return distinct.size();
}

Sides choose_by_weight(const Communicator& comm, const Table& shard,
                       const HoldoutOptions& options) {
  std::vector<Weight> totals = class_weights(shard);
  comm.sum_each(totals);
  const Table units = unit_columns(shard, options.by);
  const Flags is_test = options.by == SplitBy::order
                            ? choose_latest(comm, shard, totals, options.share)
                            : choose_units(comm, shard, hash_features(units),
                                           Quotas(totals, options.share), options.seed);
  Sides sides(is_test.size());
  std::ranges::transform(is_test, sides.begin(),
                         [](bool tests) { return tests ? Side::test : Side::training; });
  return sides;
}

}  // namespace

Sides choose_test_rows(const Communicator& comm, const Table& shard,
                       const HoldoutOptions& options) {
  if (options.by != SplitBy::rows) return choose_by_weight(comm, shard, options);
  require_distinct_rows(comm, shard, options.share);
  if (options.share_of == ShareOf::all_rows) return choose_by_weight(comm, shard, options);
  MappedDistinctRows mapped = distinct_rows_with_map(comm, in_rank_order(comm, shard));
  mapped.distinct.table.weights = {};
  const Sides of_distinct =
      joined(comm.all_gather(choose_by_weight(comm, mapped.distinct.table, options)));
  Sides sides(shard.rows());
  std::ranges::transform(mapped.position_of_row, sides.begin(),
                         [&](std::int64_t position) { return of_distinct[position]; });
  return sides;
}

void require_test_side(const Communicator& comm, const Sides& sides,
                       const HoldoutOptions& options) {
  if (comm.sum(std::ranges::count(sides, Side::test)) > 0) return;
  constexpr const char* unit_names[] = {"distinct rows", "distinct times", "groups"};
  throw Error(fmt::format("{}: every class has too few {} to spare {:g}% for testing",
                          option_name("holdout"), unit_names[static_cast<int>(options.by)],
                          100 * options.share));
}

void require_distinct_rows(const Communicator& comm, const Table& shard, double share) {
  const std::size_t distinct = count_distinct_rows(comm, shard, fewest_test_rows);
  if (distinct == fewest_test_rows) return;
  const std::vector<Weight> weights = class_weights(shard);
  const Weight rows = comm.sum(std::reduce(weights.begin(), weights.end()));
  if (share * static_cast<double>(rows) < fewest_test_rows || std::cmp_equal(rows, distinct))
    return;
  throw Error(fmt::format(
      "too few distinct rows for a fair test: the {} rows are copies of only {}, so a score would "
      "tell no more than which of them were held out; add features that tell the rows apart, or "
      "give other rows to {}",
      format_count(rows), distinct, option_name("test")));
}

}  // namespace leanset
