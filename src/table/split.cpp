#include "table/split.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <set>
#include <type_traits>
#include <utility>

#include "base/assert.hpp"
#include "base/joined.hpp"
#include "base/option_name.hpp"
#include "base/random.hpp"
#include "leanset/error.hpp"
#include "table/distinct.hpp"
#include "table/exchange.hpp"
#include "table/normal.hpp"
#include "table/pick.hpp"
#include "table/row_hash.hpp"

// A holdout works on shards, and must meet a share of each class's weight with units of any size.
// So it goes through the units in the order of a seeded hash, and takes each one that brings the
// classes nearer to that share. Folds work on a whole table, and need only be even in units, so
// they take the shuffled units of each class in turn. By order, both cut each class at a weighted
// quantile of its times.

namespace leanset {
namespace {

using Flags = std::vector<std::uint8_t>;

/// A table whose features are the columns in which the rows of a unit are equal.
Table unit_columns(Table table, SplitBy by) {
  LEANSET_ASSERT(by == SplitBy::rows || !table.metadata.empty());
  if (by == SplitBy::group) table.features = table.metadata;
  return table;
}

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

/// Integers that fall as the times rise. A double's bits rise with its magnitude, so those of a
/// negative time serve as they are, and those of any other are inverted below the sign.
Hashes ages_of(const Column& times) {
  Hashes ages(times.codes.size());
  for (std::size_t row = 0; row < ages.size(); ++row) {
    const Code code = times.codes[row];
    const auto bits =
        std::bit_cast<std::uint64_t>(code == missing_code ? -HUGE_VAL : times.numbers[code]);
    ages[row] = bits >> 63 ? bits : bits ^ (~std::uint64_t{0} >> 1);
  }
  return ages;
}

/// Finds, bit by bit, the age at which each class passes its share. The rows of that very age go
/// to the side that leaves the share nearer.
Flags choose_latest(const Communicator& comm, const Table& table, const std::vector<Weight>& totals,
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
void forget_unseen_words(const Communicator& comm, Column& training, Column& test) {
  LEANSET_ASSERT(training.words.size() <= test.words.size());
  std::vector<std::int64_t> seen(test.words.size());
  seen[missing_code] = 1;
  training.codes.visit([&](auto codes) {
    for (const Code code : codes) seen[code] = 1;
  });
  comm.sum_each(seen);
  const auto training_words = std::span(seen).first(training.words.size());
  if (std::ranges::count(training_words, 0) == 0) return;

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

template <class T>
std::vector<Row> rows_on_side(const std::vector<T>& sides, std::type_identity_t<T> side) {
  std::vector<Row> rows;
  for (Row row = 0; row < sides.size(); ++row) {
    if (sides[row] == side) rows.push_back(row);
  }
  return rows;
}

/// Takes the classes that only test rows have out of the training table's, and to the end of the
/// test table's.
void forget_unseen_classes(const Communicator& comm, Table& training, Table& test) {
  std::vector<Weight> trained = class_weights(training);
  comm.sum_each(trained);
  if (std::ranges::count(trained, 0) == 0) return;
  std::vector<Weight> tested = class_weights(test);
  comm.sum_each(tested);
  std::vector<ClassId> order(trained.size());
  std::iota(order.begin(), order.end(), ClassId{0});
  // A normal class keeps its place while another is trained on, or its rows would count as attacks.
  const bool trains_normal = sum_of_normal(training, trained) > 0;
  const auto unseen = std::ranges::stable_partition(order, [&](ClassId label) {
    return trained[label] > 0 || tested[label] == 0 || (trains_normal && training.is_normal(label));
  });
  const bool keeps_normal =
      std::ranges::none_of(unseen, [&](ClassId label) { return training.is_normal(label); });
  std::vector<ClassId> new_label(order.size());
  for (std::size_t place = 0; place < order.size(); ++place) new_label[order[place]] = place;
  for (Table* const table : {&training, &test}) {
    std::vector<std::string> classes;
    classes.reserve(order.size());
    for (const ClassId label : order) classes.push_back(table->classes[label]);
    table->classes = std::move(classes);
    table->has_normal_class &= keeps_normal;
    std::vector<ClassId> labels(table->labels.begin(), table->labels.end());
    for (ClassId& label : labels) label = new_label[label];
    table->labels = std::move(labels);
  }
  training.classes.resize(order.size() - unseen.size());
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

/// For each class, the units in which it is the rarest class. A unit that holds all the rows of a
/// class is left out, since that class would have nothing to train on.
std::vector<std::vector<Row>> units_by_rarest_class(const Table& table, const RowGroups& units,
                                                    const std::vector<std::size_t>& class_rows) {
  std::vector<ClassId> rarest = pick(table.labels, units.first_row);
  std::vector<Row> first_unit(class_rows.size());
  std::vector<std::size_t> rows_in_first_unit(class_rows.size());
  for (Row row = 0; row < table.rows(); ++row) {
    const Row unit = units.group_of_row[row];
    const ClassId label = table.labels[row];
    if (class_rows[label] < class_rows[rarest[unit]]) rarest[unit] = label;
    if (rows_in_first_unit[label] == 0) first_unit[label] = unit;
    rows_in_first_unit[label] += first_unit[label] == unit;
  }
  Flags holds_a_class(rarest.size());
  for (std::size_t label = 0; label < class_rows.size(); ++label) {
    if (class_rows[label] > 0 && rows_in_first_unit[label] == class_rows[label]) {
      holds_a_class[first_unit[label]] = true;
    }
  }
  std::vector<std::vector<Row>> by_class(class_rows.size());
  for (Row unit = 0; unit < rarest.size(); ++unit) {
    if (!holds_a_class[unit]) by_class[rarest[unit]].push_back(unit);
  }
  return by_class;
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

void leave_out_copies(const Communicator& comm, const Table& shard, Sides& sides) {
  const Hashes hashes = hash_features(shard);
  const Hashes tested = joined(comm.all_gather(pick(hashes, rows_on_side(sides, Side::test))));
  const std::vector<Row> copies = HashIndex(tested).find(hashes);
  for (Row row = 0; row < sides.size(); ++row) {
    if (sides[row] == Side::training && copies[row] != HashIndex::none) sides[row] = Side::neither;
  }
}

Shard take_side(const Communicator& comm, const Shard& shard, const Sides& sides, Side side) {
  std::vector<Row> rows = rows_on_side(sides, side);
  Shard taken = take_rows(comm, shard, rows);
  std::iota(rows.begin(), rows.end(), Row{0});
  for (Column& column : taken.table.features) {
    if (column.is_numeric()) column = take_numbers(column, rows);
  }
  return taken;
}

Split split_at(const Communicator& comm, const Shard& shard, const Sides& sides) {
  Split split{take_side(comm, shard, sides, Side::training),
              take_side(comm, shard, sides, Side::test)};
  forget_unseen_values(comm, split.training.table, split.test.table);
  forget_unseen_classes(comm, split.training.table, split.test.table);
  return split;
}

Split hold_out(const Communicator& comm, const Shard& shard, const HoldoutOptions& options) {
  const Sides sides = choose_test_rows(comm, shard.table, options);
  require_test_side(comm, sides, options);
  return split_at(comm, shard, sides);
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
      rows, distinct, option_name("test")));
}

void forget_unseen_values(const Communicator& comm, Table& training, Table& test) {
  LEANSET_ASSERT(training.features.size() == test.features.size());
  for (std::size_t feature = 0; feature < training.features.size(); ++feature) {
    Column& column = training.features[feature];
    if (column.is_numeric() || column.declared) continue;
    forget_unseen_words(comm, column, test.features[feature]);
  }
}

Folds::Folds(const Table& table, const FoldOptions& options) {
  LEANSET_ASSERT(options.count >= 2);
  std::vector<std::size_t> class_rows(table.classes.size());
  for (const ClassId label : table.labels) ++class_rows[label];
  const Table columns = unit_columns(table, options.by);
  if (options.by != SplitBy::order) {
    unit_ = number_units(columns, class_rows, options, only_trained_on);
    count_ = static_cast<int>(std::min<std::size_t>(options.count, units_));
    return;
  }
  const std::vector<Row> late = rows_on_side(
      choose_latest(Communicator(), table, class_weights(table), 1.0 / options.count), true);
  const std::vector<Row> numbers =
      number_units(take_rows(columns, late), class_rows, options, unused);
  unit_.assign(table.rows(), only_trained_on);
  for (std::size_t at = 0; at < late.size(); ++at) unit_[late[at]] = numbers[at];
  count_ = units_ > 0 ? 1 : 0;
}

/// The number of each row's unit, or `untested`.
std::vector<Row> Folds::number_units(const Table& table, const std::vector<std::size_t>& class_rows,
                                     const FoldOptions& options, Row untested) {
  const RowGroups groups = group_by_features(table);
  std::vector<std::vector<Row>> by_class = units_by_rarest_class(table, groups, class_rows);
  std::vector<Row> numbers(groups.first_row.size(), untested);
  for (std::size_t label = 0; label < by_class.size(); ++label) {
    std::vector<Row>& units = by_class[label];
    if (class_rows[label] > 0) fewest_units_ = std::min(fewest_units_, units.size());
    Random(options.seed, label).shuffle(units);
    units.resize(std::min(units.size(), options.most_units));
    for (const Row unit : units) numbers[unit] = units_++;
  }
  return pick(numbers, groups.group_of_row);
}

std::vector<Row> Folds::test_rows(int fold) const {
  LEANSET_ASSERT(fold >= 0 && fold < count_);
  std::vector<Row> rows;
  for (Row row = 0; row < unit_.size(); ++row) {
    if (tests_on(fold, row)) rows.push_back(row);
  }
  return rows;
}

}  // namespace leanset
