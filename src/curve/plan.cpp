// A curve changes evenly with the logarithm of the size, so the default sizes are geometric
// (Provost, Jensen and Oates, "Efficient progressive sampling", KDD 1999). A small trial costs
// little and varies much, so it is repeated more often than a large one.

#include "curve/plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numeric>
#include <utility>

#include "base/amount.hpp"
#include "base/count_text.hpp"
#include "base/names.hpp"
#include "base/option_name.hpp"
#include "curve/curve.hpp"
#include "leanset/error.hpp"
#include "roles/classes.hpp"

namespace leanset {
namespace {

/// Each class of each trial has a training count and six scores in memory.
constexpr double most_classes_of_trials = 2e7;

/// Without a fixed test set, the largest default size leaves this share of the rows to test on, as
/// five-fold cross-validation does.
constexpr double least_test_share = 0.2;
constexpr std::array usual_fprs{0.0001, 0.0002, 0.0005, 0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1};

const char* rows_word(const Pool& pool) {
  return pool.duplicates == Duplicates::once ? "distinct rows" : "rows";
}

/// Down from the largest by factors of the root of 2: to 1/256 of it, and for large data on to
/// about 1,000 rows.
std::vector<std::int64_t> default_sizes(const Pool& pool, std::int64_t rows,
                                        std::int64_t smallest) {
  const double share = pool.fixed_test ? 1 : 1 - least_test_share;
  std::vector<std::int64_t> sizes;
  for (int step = 0; step <= 16 || sizes.back() > 1000; ++step) {
    sizes.push_back(std::llround(share * static_cast<double>(rows) * std::exp2(-step / 2.0)));
  }
  std::erase_if(sizes, [&](std::int64_t size) { return size < smallest; });
  std::ranges::reverse(sizes);
  sizes.erase(std::ranges::unique(sizes).begin(), sizes.end());
  if (sizes.size() < 3) {
    const double needed = std::max(std::ceil((2 * smallest - 1) / share), 3.0);
    if (pool.population && pool.samples_training()) {
      throw UsageError(fmt::format("{} {}: the default sizes need {} {}", option_name("pool-rows"),
                                   pool.population->limit, needed, rows_word(pool)));
    }
    throw Error(fmt::format(
        "too few {} for a learning curve: there are {}, and the default sizes need {}; {} sets "
        "others",
        rows_word(pool), rows, needed, option_name("sizes")));
  }
  return sizes;
}

/// Twice the trials at a sixteenth of the size. Nothing else decides it, so a curve can be
/// extended.
std::int64_t repeats_for(std::int64_t size) {
  return std::clamp<std::int64_t>(std::llround(48 / std::sqrt(std::sqrt(size))), 3, 16);
}

bool varies_repeats(const CurveOptions& options) {
  return !options.repeats && (options.repeats_by_size || options.sizes.empty());
}

/// Scores cost more than classes alone, so a grid of trials that the user chose goes without them
/// unless they are asked for.
std::vector<double> plan_fprs(const Pool& pool, const CurveOptions& options) {
  const Metric& metric = options.forecast.metric;
  const bool is_asked = metric.measure == Measure::recall_at_fpr || !metric.fpr.empty();
  if (is_asked && !pool.table.has_normal_class) {
    throw UsageError(roles::ask_for_normal_class(pool.table.classes));
  }
  if (!pool.table.has_normal_class || !(is_asked || varies_repeats(options))) return {};
  std::vector<double> fprs(usual_fprs.begin(), usual_fprs.end());
  const double asked = fpr_of(metric);
  if (!find_fpr(fprs, asked)) fprs.insert(std::ranges::lower_bound(fprs, asked), asked);
  return fprs;
}

void check_sizes(const Curve& curve, std::int64_t rows, const Pool& pool, Sampling sampling) {
  if (pool.samples_training() && curve.sizes.back() <= rows &&
      curve.sizes.back() > pool.largest_draw() - (pool.fixed_test ? 0 : 1)) {
    throw UsageError(fmt::format(
        "{} {}: the pool is a sample of {} of the {} {}{}; raise {}", option_name("sizes"),
        curve.sizes.back(), format_count(pool.largest_draw()), format_count(rows), rows_word(pool),
        pool.fixed_test ? "" : ", and some must be left to test on", option_name("pool-rows")));
  }
  if (curve.sizes.front() < 1) {
    throw UsageError(fmt::format("{}: the smallest is less than one of the {} {}",
                                 option_name("sizes"), format_count(rows), rows_word(pool)));
  }
  const std::int64_t largest = pool.fixed_test ? rows : rows - 1;
  if (curve.sizes.back() > largest) {
    throw UsageError(fmt::format("{} {}: there are {} {} to draw from{}", option_name("sizes"),
                                 curve.sizes.back(), format_count(rows), rows_word(pool),
                                 pool.fixed_test ? "" : ", and some must be left to test on"));
  }
  if (sampling == Sampling::stratified && curve.grown_class.empty() &&
      curve.sizes.front() < std::ssize(pool.table.classes)) {
    throw UsageError(fmt::format("{} {}: a stratified sample has a row of each of {} classes",
                                 option_name("sizes"), curve.sizes.front(),
                                 pool.table.classes.size()));
  }
}

void make_room(Curve& curve) {
  const std::size_t repeats = std::ranges::max(curve.planned_repeats);
  const std::size_t sizes = curve.sizes.size();
  const std::size_t classes = curve.classes.size();
  const auto check_limit = [&](double of_each_trial, double limit, std::string_view what) {
    if (static_cast<double>(sizes) * static_cast<double>(repeats) * of_each_trial <= limit) return;
    throw UsageError(fmt::format(
        "{} sizes x {} repeats of {} classes is over the limit of {}; lower {} or {}, or merge "
        "classes with {}",
        sizes, repeats, classes, what, option_name("sizes"), option_name("repeats"),
        option_name("classes")));
  };
  check_limit(classes * classes, most_confusion_cells, "10 billion confusion cells");
  check_limit(classes, most_classes_of_trials, "20 million for trials x classes");
  curve.training_counts = Grid<Weight>({sizes, repeats, classes});
  curve.novel_confusion = curve.confusion = Grid<SparseConfusion>({sizes, repeats});
  curve.alerts = Grid<Weight>({sizes, repeats, curve.fprs.size(), classes});
}

Curve curve_without_sizes(const Pool& pool, std::string classifier, std::vector<double> fprs) {
  Curve curve{.classifier = std::move(classifier),
              .classes = pool.test().classes,
              .available = pool.available(),
              .duplicates = pool.duplicates,
              .fprs = std::move(fprs)};
  curve.available.resize(curve.classes.size());
  curve.normal_classes += pool.table.further_normal_classes;
  if (pool.population) curve.pool_rows = pool.population->limit;
  if (pool.samples_training()) {
    curve.sampled = pool.units_by_class;
    curve.sampled.resize(curve.classes.size());
  }
  if (!pool.fixed_test) return curve;
  const std::vector<Weight> tested = class_weights(*pool.fixed_test);
  const std::vector<Weight>& all = pool.population ? pool.population->test_weights : tested;
  curve.fixed_test_rows = std::reduce(all.begin(), all.end());
  if (tested != all) curve.sampled_test = tested;
  return curve;
}

/// The option that gives this curve's pool again, whatever the sizes.
std::optional<std::int64_t> pool_rows_of(const Curve& curve) {
  if (curve.pool_rows > 0) return curve.pool_rows;
  const Weight rows =
      std::max(std::reduce(curve.available.begin(), curve.available.end()), curve.fixed_test_rows);
  return rows > CurveOptions::default_pool_rows ? std::optional(rows) : std::nullopt;
}

}  // namespace

PoolCap plan_cap(const CurveOptions& options) {
  const auto units_needed = [&options](std::int64_t units) -> std::int64_t {
    if (!options.grow.empty()) {
      if (options.pool_rows.value_or(units) >= units) return units;
      throw UsageError(fmt::format(
          "{} {}: {} trains on all the rows of the other classes, so the pool needs {}",
          option_name("pool-rows"), *options.pool_rows, option_name("grow"), format_count(units)));
    }
    if (options.pool_rows || options.sizes.empty()) return 0;
    const std::int64_t largest = parse_amounts(options.sizes, units, option_name("sizes")).back();
    // A size past the data is refused later, and needs no rows.
    if (largest > units) return 0;
    if (!options.test.empty()) return largest;
    return std::llround(static_cast<double>(largest) / (1 - least_test_share));
  };
  return {.limit = options.pool_rows.value_or(CurveOptions::default_pool_rows),
          .units_needed = units_needed,
          // `pick` would find the rare classes too easily.
          .tops_up_training = options.sampling != Sampling::picked,
          .seed = options.seed};
}

Curve plan_curve(const Pool& pool, const CurveOptions& options) {
  Curve curve =
      curve_without_sizes(pool, options.learner->identity().name, plan_fprs(pool, options));
  std::int64_t rows = rows_available(pool);
  std::int64_t smallest = std::max<std::int64_t>(10, std::ssize(pool.table.classes));
  if (!options.grow.empty()) {
    if (!pool.fixed_test)
      throw UsageError(fmt::format("{} needs a fixed test set", option_name("grow")));
    const std::size_t grown =
        require_name(pool.table.classes, options.grow, option_name("grow"), "class");
    curve.grown_class = curve.classes[grown];
    rows = curve.available[grown];
    smallest = 1;
  }
  curve.sizes = options.sizes.empty()
                    ? default_sizes(pool, std::min(rows, pool.largest_draw()), smallest)
                    : parse_amounts(options.sizes, rows, option_name("sizes"));
  check_sizes(curve, rows, pool, options.sampling);
  for (const std::int64_t size : curve.sizes) {
    curve.planned_repeats.push_back(varies_repeats(options)
                                        ? repeats_for(size)
                                        : options.repeats.value_or(CurveOptions::default_repeats));
  }
  make_room(curve);
  return curve;
}

Curve plan_later_trials(const Pool& later, const Curve& curve) {
  Curve trials = curve_without_sizes(later, curve.classifier, curve.fprs);
  const std::int64_t rows = later.largest_draw();
  trials.sizes = {std::min(curve.sizes.back(), rows)};
  // Trials that all train on every row differ only in the learner's own random numbers.
  const std::int64_t enough_repeats = trials.sizes.back() == rows ? 2 : 5;
  trials.planned_repeats = {std::min(curve.planned_repeats.back(), enough_repeats)};
  make_room(trials);
  return trials;
}

void copy_trials(const Curve& from, Curve& to) {
  if (from.classes != to.classes) throw Error("the earlier curve has other classes");
  std::vector<std::size_t> rates;
  for (const double fpr : to.fprs) {
    const std::optional<std::size_t> rate = find_fpr(from.fprs, fpr);
    if (!rate) return;
    rates.push_back(*rate);
  }
  for (std::size_t size = 0; size < from.sizes.size(); ++size) {
    const std::size_t place =
        std::ranges::lower_bound(to.sizes, from.sizes[size]) - to.sizes.begin();
    if (place == to.sizes.size() || to.sizes[place] != from.sizes[size]) continue;
    const std::size_t repeats = std::min(from.repeats_at(size), to.repeats_at(place));
    for (std::size_t repeat = 0; repeat < repeats; ++repeat) {
      if (!from.is_measured(size, repeat)) continue;
      std::ranges::copy(from.training_counts.slice(size, repeat),
                        to.training_counts.slice(place, repeat).begin());
      to.confusion(place, repeat) = from.confusion(size, repeat);
      to.novel_confusion(place, repeat) = from.novel_confusion(size, repeat);
      for (std::size_t rate = 0; rate < rates.size(); ++rate) {
        std::ranges::copy(from.alerts.slice(size, repeat, rates[rate]),
                          to.alerts.slice(place, repeat, rate).begin());
      }
    }
  }
}

void adopt_trials(Curve& curve, const Curve& earlier) {
  const Curve own = curve;
  std::map<std::int64_t, std::int64_t> repeats_of_size;
  for (const Curve* part : {&own, &earlier}) {
    for (std::size_t size = 0; size < part->sizes.size(); ++size) {
      std::int64_t& repeats = repeats_of_size[part->sizes[size]];
      repeats = std::max(repeats, static_cast<std::int64_t>(part->repeats_at(size)));
    }
  }
  curve.sizes.clear();
  curve.planned_repeats.clear();
  for (const auto& [size, repeats] : repeats_of_size) {
    curve.sizes.push_back(size);
    curve.planned_repeats.push_back(repeats);
  }
  make_room(curve);
  copy_trials(own, curve);
  copy_trials(earlier, curve);
}

void cover_trials(const Curve& earlier, CurveOptions& options) {
  if (!options.pool_rows) options.pool_rows = pool_rows_of(earlier);
  for (const std::int64_t size : earlier.sizes) {
    const std::string text = std::to_string(size);
    if (std::ranges::count(options.sizes, text) == 0) options.sizes.push_back(text);
  }
  // Options that are wrong stay as they are, to be refused.
  if (options.repeats && (*options.repeats < 1 || options.repeats_by_size)) return;
  const bool is_even = count_planned_trials(earlier) == earlier.sizes.size() * earlier.repeats();
  const bool fits_rule = std::cmp_less_equal(earlier.repeats(), repeats_for(earlier.sizes.back()));
  if (!options.repeats && (!is_even || (options.repeats_by_size && fits_rule))) {
    options.repeats_by_size = true;
    return;
  }
  options.repeats_by_size = false;
  options.repeats = std::max(options.repeats.value_or(0), static_cast<int>(earlier.repeats()));
}

std::size_t count_planned_trials(const Curve& curve) {
  std::size_t count = 0;
  for (std::size_t size = 0; size < curve.sizes.size(); ++size) count += curve.repeats_at(size);
  return count;
}

std::size_t count_measured_trials(const Curve& curve) {
  std::size_t count = 0;
  for (std::size_t size = 0; size < curve.sizes.size(); ++size) {
    for (std::size_t repeat = 0; repeat < curve.repeats_at(size); ++repeat) {
      count += curve.is_measured(size, repeat) ? 1 : 0;
    }
  }
  return count;
}

double fpr_of(const Metric& metric) {
  return parse_share(metric.fpr.empty() ? default_fpr : metric.fpr, option_name("fpr"));
}

std::optional<std::size_t> find_fpr(std::span<const double> fprs, double fpr) {
  const auto found =
      std::ranges::find_if(fprs, [&](double kept) { return std::abs(kept - fpr) <= 1e-12 * fpr; });
  if (found == fprs.end()) return std::nullopt;
  return found - fprs.begin();
}

}  // namespace leanset
