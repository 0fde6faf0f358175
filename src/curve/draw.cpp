// Draws a trial's sample. Sampling units are chosen by Floyd's algorithm (Bentley and Floyd, "A
// sample of brilliance", CACM 30(9), 1987), which takes one random number for each. They are marked
// in a bit set, and reading that in order gives the sample's rows sorted and merged at no more
// cost.

#include "curve/draw.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

#include "base/assert.hpp"
#include "base/names.hpp"
#include "base/option_name.hpp"
#include "base/sort.hpp"
#include "classify/set_bits.hpp"
#include "table/split.hpp"

namespace leanset {
namespace {

/// A bit for each sampling unit.
using Marks = std::vector<std::uint64_t>;

/// Marks `count` of the `units` units that start at `first`.
void mark_at_random(Marks& marks, std::uint64_t first, std::uint64_t units, std::uint64_t count,
                    Random& stream) {
  LEANSET_ASSERT(count <= units);
  Random random(stream.bits());
  for (std::uint64_t last = units - count; last < units; ++last) {
    const std::uint64_t drawn = random.below(last + 1);
    const std::uint64_t taken = marks[(first + drawn) / 64] >> (first + drawn) % 64 & 1;
    // If the unit drawn is already marked, `last` is marked instead. A branch would be slower.
    const std::uint64_t unit = first + drawn + taken * (last - drawn);
    marks[unit / 64] |= std::uint64_t{1} << unit % 64;
  }
}

/// The units that are still to draw: one quota for each class, or one for all.
class OpenQuotas {
 public:
  explicit OpenQuotas(std::vector<Weight> quotas)
      : quotas_(std::move(quotas)), left_(std::reduce(quotas_.begin(), quotas_.end())) {}

  bool are_filled() const { return left_ == 0; }

  /// Marks the unit and any that must be drawn with it, but none of a class whose quota is filled.
  void offer(const Pool& pool, std::size_t unit, Marks& marks) {
    if (pool.next_duplicates.empty()) return offer_one(pool, unit, marks);
    for (Row row = unit; row != pool.table.rows(); row = pool.next_duplicates[row])
      offer_one(pool, row, marks);
  }

 private:
  void offer_one(const Pool& pool, std::size_t unit, Marks& marks) {
    Weight& quota = quotas_[quotas_.size() == 1 ? 0 : pool.table.labels[pool.units[unit]]];
    if (quota == 0) return;
    --quota;
    --left_;
    marks[unit / 64] |= std::uint64_t{1} << unit % 64;
  }

  std::vector<Weight> quotas_;
  Weight left_;
};

/// Marks whole sets of rows with equal features, in random order. Drawing such rows one by one, and
/// testing none that equals a drawn one, would leave ever fewer of them to test as the size grows,
/// and they are the hard ones. A set is cut short only where a quota ends.
void mark_sets_of_duplicates(Marks& marks, const Pool& pool, OpenQuotas quotas, Random& stream) {
  const Row rows = pool.table.rows();
  std::vector<bool> was_offered(rows);
  Random random(stream.bits());
  while (!quotas.are_filled()) {
    const auto first = static_cast<Row>(random.below(rows));
    if (pool.first_duplicates[first] != first || was_offered[first]) continue;
    was_offered[first] = true;
    quotas.offer(pool, first, marks);
  }
}

/// Draws from a sampled pool as if from all the rows. A uniform sample takes the units with the
/// smallest random keys, and the key of a unit that is in the pool is uniform between 0 and its
/// inclusion probability. So each unit, or set of duplicates, gets such a key afresh.
void mark_as_population(Marks& marks, const Pool& pool, const Population& population,
                        OpenQuotas quotas, Random& stream) {
  Random random(stream.bits());
  // A key's bits, which rise with it, and then the unit.
  std::vector<std::uint64_t> keys;
  keys.reserve(pool.units.size());
  for (std::size_t unit = 0; unit < pool.units.size(); ++unit) {
    if (!pool.next_duplicates.empty() && pool.first_duplicates[unit] != unit) continue;
    const auto key = static_cast<float>(random.uniform() * population.inclusion[pool.units[unit]]);
    keys.push_back(std::uint64_t{std::bit_cast<std::uint32_t>(key)} << 32 | unit);
  }
  sort_keys(keys);
  for (auto key = keys.begin(); key != keys.end() && !quotas.are_filled(); ++key)
    quotas.offer(pool, static_cast<std::uint32_t>(*key), marks);
}

/// The units to draw of each class, or one number if the classes are left to chance.
std::vector<Weight> plan_quotas(const Pool& pool, std::int64_t size, const CurveOptions& options) {
  if (!options.grow.empty()) {
    std::vector<Weight> quotas = pool.units_by_class;
    quotas[require_name(pool.table.classes, options.grow, option_name("grow"), "class")] = size;
    return quotas;
  }
  if (options.sampling == Sampling::stratified) {
    // The inner quotas are the pool's classes before any rare one was topped up.
    return stratified_quotas(stratified_quotas(pool.available(), pool.largest_draw()), size);
  }
  return {size};
}

Marks mark_units(const Pool& pool, const std::vector<Weight>& quotas, Random& random) {
  Marks marks(pool.units.size() / 64 + 1);
  if (pool.population && pool.samples_training()) {
    mark_as_population(marks, pool, *pool.population, OpenQuotas(quotas), random);
  } else if (!pool.next_duplicates.empty()) {
    mark_sets_of_duplicates(marks, pool, OpenQuotas(quotas), random);
  } else if (quotas.size() == 1) {
    mark_at_random(marks, 0, pool.units.size(), quotas.front(), random);
  } else {
    std::uint64_t first = 0;
    for (std::size_t label = 0; label < quotas.size(); ++label) {
      mark_at_random(marks, first, pool.units_by_class[label], quotas[label], random);
      first += pool.units_by_class[label];
    }
  }
  return marks;
}

}  // namespace

Draw draw_sample(const Pool& pool, std::int64_t size, const CurveOptions& options, Random& random) {
  const std::vector<Weight> quotas = plan_quotas(pool, size, options);
  const Marks marks = mark_units(pool, quotas, random);
  const std::size_t most_rows =
      std::min<std::size_t>(std::reduce(quotas.begin(), quotas.end()), pool.table.rows());
  Sample sample{std::vector<Row>(most_rows), std::vector<Weight>(most_rows)};
  std::size_t rows = 0;
  Row last = pool.table.rows();
  // The units of a row lie side by side, and each one that is marked adds a copy of the row.
  for_each_set_bit(marks, [&](std::size_t unit) {
    const Row row = pool.units[unit];
    rows += row != std::exchange(last, row) ? 1 : 0;
    sample.rows[rows - 1] = row;
    ++sample.weights[rows - 1];
  });
  sample.rows.resize(rows);
  sample.weights.resize(rows);

  std::vector<Weight> units_by_class = class_weights(pool.table, sample);
  units_by_class.resize(pool.test().classes.size());
  if (pool.has_weighted_rows) {
    for (std::size_t i = 0; i < rows; ++i) sample.weights[i] = pool.table.weights[sample.rows[i]];
  }
  return {std::move(sample), std::move(units_by_class)};
}

Draw take_sample(const Pool& pool, std::span<const Row> rows) {
  Draw draw{{{rows.begin(), rows.end()}, std::vector<Weight>(rows.size(), 1)}};
  std::ranges::sort(draw.sample.rows);
  draw.units_by_class = class_weights(pool.table, draw.sample);
  draw.units_by_class.resize(pool.test().classes.size());
  return draw;
}

std::optional<Sample> rebalance(const Table& table, const Sample& drawn, Rebalance method,
                                Random& random) {
  if (method == Rebalance::none) return std::nullopt;
  Sample sample = drawn;
  const std::vector<Weight> totals = class_weights(table, sample);
  std::vector<Weight> present = totals;
  std::erase(present, 0);
  const Weight target =
      method == Rebalance::over ? std::ranges::max(present) : std::ranges::min(present);

  // Systematic resampling: each row gets its share of the target, rounded up or down, and each
  // class gets the target exactly. The rows are shuffled so that no pattern in them decides.
  std::vector<Row> order(sample.rows.size());
  std::iota(order.begin(), order.end(), 0);
  random.shuffle(order);
  std::vector<Weight> carried(totals.size());
  for (std::size_t label = 0; label < totals.size(); ++label) {
    carried[label] = static_cast<Weight>(random.below(totals[label]));
  }
  for (const Row i : order) {
    const ClassId label = table.labels[sample.rows[i]];
    const __int128_t due = __int128_t{sample.weights[i]} * target + carried[label];
    sample.weights[i] = static_cast<Weight>(due / totals[label]);
    carried[label] = static_cast<Weight>(due % totals[label]);
  }
  Sample kept;
  for (std::size_t i = 0; i < sample.rows.size(); ++i) {
    if (sample.weights[i] == 0) continue;
    kept.rows.push_back(sample.rows[i]);
    kept.weights.push_back(sample.weights[i]);
  }
  return kept;
}

}  // namespace leanset
