#include "table/split.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "base/option_name.hpp"
#include "base/random.hpp"
#include "leanset/error.hpp"
#include "table/exchange.hpp"
#include "table/row_hash.hpp"

namespace leanset {
namespace {

using Flags = std::vector<std::uint8_t>;

/// Rows of one class in a unit: a set of rows that must stay together, known by its key.
struct Member {
  std::uint64_t key;
  Weight weight;
  std::int64_t label;
};

/// Takes the units that bring the classes nearer to their shares of the test rows.
class Quotas {
 public:
  Quotas(std::vector<Weight> totals, double share)
      : totals_(std::move(totals)), taken_(totals_.size()), share_(share) {}

  /// The unit has one member for each of its classes.
  bool take(std::span<const Member> unit) {
    double change = 0;  // in the sum of the squared errors of the shares
    for (const Member& member : unit) {
      const Weight total = totals_[member.label];
      if (taken_[member.label] + member.weight == total) return false;
      if (!may_overshoot_ && shortfall(member.label) < member.weight - 0.5) return false;
      const double error = static_cast<double>(taken_[member.label]) / total - share_;
      const double step = static_cast<double>(member.weight) / total;
      change += step * (2 * error + step);
    }
    if (change >= 0) return false;
    for (const Member& member : unit) taken_[member.label] += member.weight;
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
  double share_;
};

/// The keys taken, in rising order, when the ranks' units are offered in the order of their keys.
Hashes offer_units(const std::vector<std::vector<Member>>& parts, Quotas& quotas) {
  std::vector<Member> members;
  for (const auto& part : parts) members.insert(members.end(), part.begin(), part.end());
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
  // One row's copies can be half of a class, so such units wait until the others have had a turn.
  if (quotas.allow_overshoot()) {
    std::erase_if(order, [&](Row row) { return is_test[row]; });
    offer_rows(comm, table, keys, order, quotas, is_test);
  }
  return is_test;
}

/// Integers that fall as the times rise.
Hashes ages_of(const Column& times) {
  Hashes ages(times.codes.size());
  for (std::size_t row = 0; row < ages.size(); ++row) {
    const Code code = times.codes[row];
    if (code == missing_code) {
      throw Error(fmt::format(OPTION("order-by") ": column '{}' has a missing cell", times.name));
    }
    const auto bits = std::bit_cast<std::uint64_t>(times.numbers[code]);
    ages[row] = bits >> 63 ? bits : bits ^ (~std::uint64_t{0} >> 1);
  }
  return ages;
}

/// Finds, bit by bit, the age at which each class passes its share. The rows of that very age go
/// to the side that leaves the share nearer.
Flags choose_latest(const Communicator& comm, const Table& table, std::vector<Weight> totals,
                    double share) {
  const Hashes ages = ages_of(table.metadata.front());
  std::vector<Member> members(table.rows());
  for (Row row = 0; row < table.rows(); ++row) {
    members[row] = {ages[row], table.weight(row), table.labels[row]};
  }
  const auto place = [](const Member& member) { return std::pair(member.label, member.key); };
  std::ranges::sort(members, {}, place);
  std::vector<Weight> sums{0};
  for (const Member& member : members) sums.push_back(sums.back() + member.weight);

  Hashes limits(totals.size());
  const auto younger_than_limits_plus = [&](std::uint64_t extra) {
    std::vector<Weight> weights(totals.size());
    for (std::int64_t label = 0; label < std::ssize(totals); ++label) {
      const auto sum_below = [&](std::uint64_t age) {
        return sums[std::ranges::lower_bound(members, std::pair(label, age), {}, place) -
                    members.begin()];
      };
      weights[label] = sum_below(limits[label] + extra) - sum_below(0);
    }
    comm.sum_each(weights);
    return weights;
  };
  for (std::uint64_t bit = std::uint64_t{1} << 63; bit != 0; bit >>= 1) {
    const auto weights = younger_than_limits_plus(bit);
    for (std::size_t label = 0; label < totals.size(); ++label) {
      if (weights[label] < share * totals[label]) limits[label] += bit;
    }
  }
  const auto without = younger_than_limits_plus(0);
  const auto with = younger_than_limits_plus(1);
  for (std::size_t label = 0; label < totals.size(); ++label) {
    limits[label] +=
        with[label] < totals[label] && without[label] + with[label] < 2 * share * totals[label];
  }
  Flags is_test(table.rows());
  for (Row row = 0; row < table.rows(); ++row) is_test[row] = ages[row] < limits[table.labels[row]];
  return is_test;
}

/// Moves the values that no training row has out of the training dictionary, and to the end of
/// the test one.
void part_words(const Communicator& comm, Column& training, Column& test) {
  std::vector<std::int64_t> seen(test.words.size());
  seen[missing_code] = 1;
  training.codes.visit([&](auto codes) {
    for (const Code code : codes) seen[code] = 1;
  });
  comm.sum_each(seen);
  std::vector<Code> order(seen.size());
  std::iota(order.begin(), order.end(), missing_code);
  const auto unseen = std::ranges::stable_partition(order, [&](Code code) { return seen[code]; });

  std::vector<std::string> words;
  std::vector<Code> new_code(order.size());
  for (const Code code : order) {
    new_code[code] = words.size();
    words.push_back(test.words[code]);
  }
  test.codes = recode(test.codes, new_code, words.size());
  test.words = words;
  words.resize(words.size() - unseen.size());
  training.codes = recode(training.codes, new_code, words.size());
  training.words = std::move(words);
}

Shard take_side(const Communicator& comm, const Shard& shard, const Flags& is_test, bool side) {
  std::vector<Row> rows;
  for (Row row = 0; row < is_test.size(); ++row) {
    if (is_test[row] == side) rows.push_back(row);
  }
  Shard taken = take_rows(comm, shard, rows);
  std::iota(rows.begin(), rows.end(), Row{0});
  for (Column& column : taken.table.features) {
    if (column.is_numeric()) column = take_numbers(column, rows);
  }
  return taken;
}

}  // namespace

Split hold_out(const Communicator& comm, const Shard& shard, const HoldoutOptions& options) {
  const Table& table = shard.table;
  std::vector<Weight> totals = class_weights(table);
  comm.sum_each(totals);
  const auto& unit_columns = options.by == SplitBy::rows ? table.features : table.metadata;
  const Flags is_test = options.by == SplitBy::order
                            ? choose_latest(comm, table, totals, options.share)
                            : choose_units(comm, table, hash_rows(unit_columns, table.rows()),
                                           Quotas(totals, options.share), options.seed);
  if (comm.sum(std::ranges::count(is_test, 1)) == 0) {
    constexpr const char* units[] = {"distinct rows", "distinct times", "groups"};
    throw Error(
        fmt::format(OPTION("holdout") ": every class has too few {} to spare {:g}% for testing",
                    units[static_cast<int>(options.by)], 100 * options.share));
  }

  Split split{take_side(comm, shard, is_test, false), take_side(comm, shard, is_test, true)};
  forget_unseen_values(comm, split);
  return split;
}

void forget_unseen_values(const Communicator& comm, Split& split) {
  for (std::size_t feature = 0; feature < split.training.table.features.size(); ++feature) {
    Column& column = split.training.table.features[feature];
    if (column.is_numeric() || column.declared) continue;
    part_words(comm, column, split.test.table.features[feature]);
  }
}

}  // namespace leanset
