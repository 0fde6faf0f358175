// Samples data that is too large for one host. Each sampling unit has a random key, and each class
// keeps its units with the smallest keys: a bottom-k sample (Cohen and Kaplan, "Summarizing data
// using bottom-k sketches", PODC 2007). Only keys cross between ranks.
//
// Where identical rows count once, a key is a hash of the row's features, so copies share it on any
// rank, and the distinct keys count the distinct rows. Otherwise it is a hash of the row's
// position, so each copy is kept or not by itself, and the sample repeats itself as much as any
// random one.
//
// A class gets its share of the limit. A rare one gets more, so that it has enough rows to test on.
// Trials undo that by each row's inclusion probability, when they draw (draw.cpp) and when they
// test (test_model.cpp).

#include "curve/capped_pool.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/joined.hpp"
#include "base/random.hpp"
#include "parallel/host_memory.hpp"
#include "table/distinct.hpp"
#include "table/row_hash.hpp"
#include "table/split.hpp"

namespace leanset {
namespace {

/// Rare classes together add at most this part of the limit to a sample.
constexpr std::int64_t top_up_divisor = 4;
/// About so many keys of a rank are exchanged at a time.
constexpr std::size_t keys_in_a_round = 1 << 20;

/// The training rows or the test rows.
struct KeyedSide {
  Shard shard;
  /// One for each of the shard's rows.
  Hashes row_keys;
  /// [class]: the distinct keys that this rank owns, in rising order.
  std::vector<Hashes> owned_keys;
  /// [class]: the distinct keys of all ranks.
  std::vector<Weight> units;
};

KeyedSide with_keys(Shard shard, Duplicates duplicates, std::uint64_t seed) {
  Hashes keys;
  if (duplicates == Duplicates::once) {
    keys = hash_features(shard.table);
  } else {
    keys.reserve(shard.table.rows());
    for (const Run& run : shard.runs) {
      for (std::uint64_t row = run.first; row < run.end(); ++row) keys.push_back(scramble(row));
    }
  }
  // A holdout goes by `Random(seed)`, and the two choices must be independent.
  const std::uint64_t salt = Random(seed, 0).bits();
  for (std::uint64_t& key : keys) key = scramble(key ^ salt);
  const std::size_t classes = shard.table.classes.size();
  return {std::move(shard), std::move(keys), std::vector<Hashes>(classes),
          std::vector<Weight>(classes)};
}

struct LabelledKey {
  std::uint64_t key;
  std::uint64_t label;
};

/// Each once, in rising order of key.
std::vector<LabelledKey> sorted_distinct(const std::vector<LabelledKey>& entries) {
  Hashes keys(entries.size());
  std::ranges::transform(entries, keys.begin(), &LabelledKey::key);
  std::vector<LabelledKey> distinct;
  for (const Row at : order_by_hash(keys)) {
    const LabelledKey& entry = entries[at];
    auto seen = distinct.rbegin();
    while (seen != distinct.rend() && seen->key == entry.key && seen->label != entry.label) ++seen;
    if (seen == distinct.rend() || seen->key != entry.key) distinct.push_back(entry);
  }
  return distinct;
}

/// The distinct keys that this rank owns in one of so many equal ranges.
std::vector<LabelledKey> exchange_range(const Communicator& comm, const KeyedSide& side,
                                        std::uint64_t range, std::uint64_t ranges) {
  std::vector<LabelledKey> own;
  for (Row row = 0; row < side.row_keys.size(); ++row) {
    const std::uint64_t key = side.row_keys[row];
    if (scale_bits(key, ranges) == range) own.push_back({key, side.shard.table.labels[row]});
  }
  own = sorted_distinct(own);
  if (comm.size() == 1) return own;
  std::vector<std::vector<LabelledKey>> outgoing(comm.size());
  for (const LabelledKey& entry : own) outgoing[entry.key % comm.size()].push_back(entry);
  return sorted_distinct(joined(comm.all_to_all(outgoing)));
}

/// Fills in the owned keys and the units of both sides. If identical rows count once, a test row
/// whose features any training row has is no unit, and the number of those is returned.
Weight count_units(const Communicator& comm, KeyedSide& training, std::optional<KeyedSide>& test,
                   Duplicates duplicates) {
  const std::int64_t rows =
      comm.sum(std::ssize(training.row_keys) + (test ? std::ssize(test->row_keys) : 0));
  const std::uint64_t ranges = rows / comm.size() / keys_in_a_round + 1;
  const auto enter = [](const std::vector<LabelledKey>& entries, KeyedSide& side) {
    for (const auto& [key, label] : entries) {
      side.owned_keys[label].push_back(key);
      ++side.units[label];
    }
  };
  Weight left_out = 0;
  for (std::uint64_t range = 0; range < ranges; ++range) {
    const std::vector<LabelledKey> trained = exchange_range(comm, training, range, ranges);
    enter(trained, training);
    if (!test) continue;
    std::vector<LabelledKey> tested = exchange_range(comm, *test, range, ranges);
    left_out += std::erase_if(tested, [&](const LabelledKey& entry) {
      return duplicates == Duplicates::once &&
             std::ranges::binary_search(trained, entry.key, {}, &LabelledKey::key);
    });
    enter(tested, *test);
  }
  comm.sum_each(training.units);
  if (test) comm.sum_each(test->units);
  return comm.sum(left_out);
}

std::vector<Weight> class_quotas(const std::vector<Weight>& units, std::int64_t limit,
                                 bool tops_up) {
  std::vector<Weight> quotas = stratified_quotas(units, limit);
  const Weight least = tops_up ? limit / top_up_divisor / std::ssize(units) : 0;
  for (std::size_t label = 0; label < units.size(); ++label) {
    quotas[label] = std::max(quotas[label], std::min(units[label], least));
  }
  return quotas;
}

/// For each class, the largest key of its quota. It is found bit by bit, as the largest number
/// that has fewer keys than the quota below it.
Hashes last_keys(const Communicator& comm, const KeyedSide& side, std::span<const Weight> quotas) {
  Hashes last(quotas.size());
  std::vector<Weight> below(quotas.size());
  for (std::uint64_t bit = std::uint64_t{1} << 63; bit != 0; bit >>= 1) {
    for (std::size_t label = 0; label < quotas.size(); ++label) {
      const Hashes& owned = side.owned_keys[label];
      below[label] = std::ranges::lower_bound(owned, last[label] + bit) - owned.begin();
    }
    comm.sum_each(below);
    for (std::size_t label = 0; label < quotas.size(); ++label) {
      if (below[label] < quotas[label]) last[label] += bit;
    }
  }
  return last;
}

/// Whether a row brings the rows of other classes that have its key.
enum class WholeSets : bool { no, yes };

/// The rows of each class's first so many units.
Shard take_quotas(const Communicator& comm, KeyedSide side, std::span<const Weight> quotas,
                  WholeSets whole_sets) {
  const Hashes last = last_keys(comm, side, quotas);
  Hashes chosen;
  for (std::size_t label = 0; label < last.size(); ++label) {
    const Hashes owned = std::move(side.owned_keys[label]);
    chosen.insert(chosen.end(), owned.begin(), std::ranges::upper_bound(owned, last[label]));
  }
  const Array<std::uint64_t> all_chosen = concatenate<std::uint64_t>(comm, chosen);
  const HashIndex index(all_chosen.span());
  Sides sides(side.row_keys.size(), Side::neither);
  for (std::size_t first = 0; first < sides.size(); first += keys_in_a_round) {
    const auto keys = std::span(side.row_keys).subspan(first);
    const std::vector<Row> found = index.find(keys.first(std::min(keys.size(), keys_in_a_round)));
    for (std::size_t at = 0; at < found.size(); ++at) {
      if (found[at] == HashIndex::none) continue;
      if (whole_sets == WholeSets::yes || keys[at] <= last[side.shard.table.labels[first + at]])
        sides[first + at] = Side::training;
    }
  }
  side.row_keys = Hashes();
  return take_side(comm, side.shard, sides, Side::training);
}

/// A set of rows with equal features is as likely as the likeliest of its classes.
Array<float> inclusion_of_rows(const Communicator& comm, const Pool& pool,
                               std::span<const Weight> quotas, std::span<const Weight> units) {
  return fill_on_host<float>(comm, pool.table.rows(), [&](std::span<float> inclusion) {
    if (!comm.is_host_leader()) return;
    const auto first_of = [&](Row row) {
      return pool.next_duplicates.empty() ? row : pool.first_duplicates[row];
    };
    for (Row row = 0; row < inclusion.size(); ++row) {
      const ClassId label = pool.table.labels[row];
      inclusion[row] = static_cast<float>(quotas[label]) / static_cast<float>(units[label]);
      inclusion[first_of(row)] = std::max(inclusion[first_of(row)], inclusion[row]);
    }
    for (Row row = 0; row < inclusion.size(); ++row) inclusion[row] = inclusion[first_of(row)];
  });
}

std::vector<Weight> weights_of_all_ranks(const Communicator& comm, const Shard& shard) {
  std::vector<Weight> weights = class_weights(shard.table);
  comm.sum_each(weights);
  return weights;
}

Weight sum_of(const std::vector<Weight>& counts) {
  return std::reduce(counts.begin(), counts.end());
}

}  // namespace

Pool make_capped_pool(const Communicator& comm, Shard training, std::optional<Shard> test,
                      Duplicates duplicates, const PoolCap& cap) {
  const auto fits = [&](const Shard& side) { return comm.sum(side.table.rows()) <= cap.limit; };
  if (fits(training) && (!test || fits(*test)))
    return make_pool(comm, std::move(training), std::move(test), duplicates);

  KeyedSide keyed = with_keys(std::move(training), duplicates, cap.seed);
  std::optional<KeyedSide> keyed_test;
  if (test) keyed_test = with_keys(std::exchange(*test, {}), duplicates, cap.seed);
  const Weight left_out = count_units(comm, keyed, keyed_test, duplicates);
  const KeyedSide& tested = keyed_test ? *keyed_test : keyed;
  const std::int64_t limit =
      std::max(cap.limit, cap.units_needed ? cap.units_needed(sum_of(keyed.units)) : 0);
  if (sum_of(keyed.units) <= limit && sum_of(tested.units) <= limit) {
    training = std::exchange(keyed, {}).shard;
    if (keyed_test) test = std::exchange(*keyed_test, {}).shard;
    return make_pool(comm, std::move(training), std::move(test), duplicates);
  }

  const std::vector<Weight> as_read = weights_of_all_ranks(comm, tested.shard);
  Population population{.limit = limit,
                        .units_by_class = keyed.units,
                        .test_weights = duplicates == Duplicates::once ? tested.units : as_read};
  const std::vector<Weight> test_quotas = class_quotas(tested.units, limit, true);
  const std::vector<Weight> quotas = class_quotas(keyed.units, limit, cap.tops_up_training);
  // Without fixed test rows, trials draw rows with equal features together.
  training = take_quotas(comm, std::move(keyed), quotas, WholeSets{!keyed_test});
  if (keyed_test) test = take_quotas(comm, std::move(*keyed_test), test_quotas, WholeSets::no);
  Pool pool = make_pool(comm, std::move(training), std::move(test), duplicates);
  population.inclusion = inclusion_of_rows(comm, pool, quotas, population.units_by_class);
  pool.population = std::move(population);
  if (pool.fixed_test) {
    pool.test_rows_left_out = left_out;
    pool.test_rows_as_read = as_read;
  }
  return pool;
}

}  // namespace leanset
