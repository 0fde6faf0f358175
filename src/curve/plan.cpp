#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>

#include "base/amount.hpp"
#include "base/names.hpp"
#include "base/option_name.hpp"
#include "curve/measure.hpp"
#include "leanset/error.hpp"

namespace leanset {
namespace {

constexpr std::int64_t most_rows_for_even_steps = 1'000'000;
/// Each class of each trial has a training count and six scores in memory.
constexpr double most_classes_of_trials = 2e7;

/// Every percent up to half; for large data, steps of a factor of the root of 2 down from half.
std::vector<std::int64_t> default_sizes(std::int64_t rows, std::int64_t smallest) {
  std::vector<std::int64_t> sizes;
  if (rows > most_rows_for_even_steps) {
    for (int step = 0; sizes.empty() || sizes.front() > 1000; ++step) {
      sizes.insert(sizes.begin(), std::llround(rows / 2.0 * std::exp2(-step / 2.0)));
    }
  } else {
    sizes = parse_amounts({CurveOptions::even_default_sizes}, rows, option_name("sizes"));
  }
  std::erase_if(sizes, [&](std::int64_t size) { return size < smallest; });
  if (sizes.size() < 3) {
    throw Error(
        fmt::format("too few rows for a learning curve: there are {}, and the default sizes need "
                    "at least {}; {} sets others",
                    rows, 2 * smallest + 3, option_name("sizes")));
  }
  return sizes;
}

void check_sizes(const Curve& curve, std::int64_t rows, const Pool& pool, Sampling sampling) {
  if (curve.sizes.front() < 1) {
    throw UsageError(fmt::format("{}: the smallest is less than one of the {} rows",
                                 option_name("sizes"), rows));
  }
  const std::int64_t largest = pool.fixed_test ? rows : rows - 1;
  if (curve.sizes.back() > largest) {
    throw UsageError(fmt::format("{} {}: there are {} rows to draw from{}", option_name("sizes"),
                                 curve.sizes.back(), rows,
                                 pool.fixed_test ? "" : ", and some must be left to test on"));
  }
  if (sampling == Sampling::stratified && curve.grown_class.empty() &&
      curve.sizes.front() < std::ssize(pool.table.classes)) {
    throw UsageError(fmt::format("{} {}: a stratified sample has a row of each of {} classes",
                                 option_name("sizes"), curve.sizes.front(),
                                 pool.table.classes.size()));
  }
}

void make_room(Curve& curve, std::size_t repeats) {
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
}

void copy_trials(const Curve& from, Curve& to) {
  for (std::size_t size = 0; size < from.sizes.size(); ++size) {
    const std::size_t place =
        std::ranges::lower_bound(to.sizes, from.sizes[size]) - to.sizes.begin();
    for (std::size_t repeat = 0; repeat < from.repeats(); ++repeat) {
      if (!from.is_measured(size, repeat)) continue;
      std::ranges::copy(from.training_counts.slice(size, repeat),
                        to.training_counts.slice(place, repeat).begin());
      to.confusion(place, repeat) = from.confusion(size, repeat);
      to.novel_confusion(place, repeat) = from.novel_confusion(size, repeat);
    }
  }
}

}  // namespace

Curve plan_curve(const Pool& pool, const CurveOptions& options) {
  Curve curve{.classifier = options.learner->identity().name,
              .classes = pool.test().classes,
              .available = pool.units_by_class};
  curve.available.resize(curve.classes.size());
  if (pool.fixed_test) {
    for (const Weight rows : pool.fixed_test->weights) curve.fixed_test_rows += rows;
  }
  std::int64_t rows = std::ssize(pool.units);
  std::int64_t smallest = std::max<std::int64_t>(10, 2 * std::ssize(pool.table.classes));
  if (!options.grow.empty()) {
    if (!pool.fixed_test)
      throw UsageError(fmt::format("{} needs a fixed test set", option_name("grow")));
    const std::size_t grown =
        require_name(pool.table.classes, options.grow, option_name("grow"), "class");
    curve.grown_class = curve.classes[grown];
    rows = curve.available[grown];
    smallest = 1;
  }
  curve.sizes = options.sizes.empty() ? default_sizes(rows, smallest)
                                      : parse_amounts(options.sizes, rows, option_name("sizes"));
  check_sizes(curve, rows, pool, options.sampling);
  make_room(curve, options.repeats.value_or(CurveOptions::default_repeats));
  return curve;
}

void adopt_trials(Curve& curve, const Curve& earlier) {
  if (earlier.classes != curve.classes) throw Error("the earlier curve has other classes");
  const Curve own = curve;
  curve.sizes.clear();
  std::ranges::set_union(own.sizes, earlier.sizes, std::back_inserter(curve.sizes));
  make_room(curve, std::max(own.repeats(), earlier.repeats()));
  copy_trials(own, curve);
  copy_trials(earlier, curve);
}

std::size_t count_measured_trials(const Curve& curve) {
  std::size_t count = 0;
  for (std::size_t size = 0; size < curve.sizes.size(); ++size) {
    for (std::size_t repeat = 0; repeat < curve.repeats(); ++repeat) {
      count += curve.is_measured(size, repeat) ? 1 : 0;
    }
  }
  return count;
}

}  // namespace leanset
