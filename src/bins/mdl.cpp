#include "leanset/bins/mdl.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

// The information in a set of N rows, n_c of them in class c, is N H = N log N - sum n_c log n_c.

namespace leanset {
namespace {

/// n log2 n, from a table for all but the largest n.
class NLogN {
 public:
  explicit NLogN(Weight largest) {
    thread_local std::vector<double> table{0};
    const std::size_t needed = std::min<Weight>(largest + 1, 1 << 19);
    while (table.size() < needed) table.push_back(compute(static_cast<Weight>(table.size())));
    table_ = table;
  }
  double operator()(Weight n) const {
    return static_cast<std::size_t>(n) < table_.size() ? table_[n] : compute(n);
  }

 private:
  static double compute(Weight n) { return n * std::log2(static_cast<double>(n)); }
  std::span<const double> table_;
};

/// A count, or a run of them that the best cut cannot fall inside: adjacent values that all belong
/// to one and the same class (Fayyad and Irani's theorem on boundary points).
struct Step {
  Weight weight;
  Code first_code;
  std::uint32_t values_before;  ///< distinct values, in all earlier steps
  ClassId label;
  bool may_cut_before;
};

/// The steps, and one more that marks the end.
std::vector<Step> find_steps(std::span<const Count> counts) {
  std::vector<Step> steps(counts.size() + 1);
  std::size_t size = 0;
  std::uint32_t values = 0;
  int run_label = -1;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    const auto [code, label, weight] = counts[i];
    const bool new_value = i == 0 || counts[i - 1].code != code;
    const bool pure = new_value & (i + 1 == counts.size() || counts[i + 1].code != code);
    // Written without branches: a step that only extends the run is overwritten by the next.
    steps[size] = {0, code, values, label, new_value};
    size += (pure & (label == run_label)) ? 0 : 1;
    steps[size - 1].weight += weight;
    values += new_value ? 1 : 0;
    run_label = pure ? label : -1;
  }
  steps[size] = {.values_before = values};
  steps.resize(size + 1);
  return steps;
}

struct Side {
  Weight rows = 0;
  double information = 0;
  int classes = 0;
  double entropy() const { return information / static_cast<double>(rows); }
};

/// The bits that a cut must save, were both of its sides pure. Impure sides raise the price.
double least_price(const Side& whole, double choices) {
  const int k = whole.classes;
  const double class_lists = k < 40 ? std::log2(std::pow(3, k) - 2) : k * std::log2(3);
  return std::log2(choices) + class_lists - k * whole.entropy();
}

class Cutter {
 public:
  Cutter(std::span<const Count> counts, std::size_t classes, CutCost cut_cost)
      : steps_(find_steps(counts)),
        n_log_n_(std::transform_reduce(steps_.begin(), steps_.end(), Weight{0}, std::plus(),
                                       [](const Step& step) { return step.weight; })),
        cut_cost_(cut_cost),
        tallies_(classes),
        below_(steps_.size()),
        above_(steps_.size()),
        barred_(steps_.size()) {
    constexpr std::array<double, 2> bar{INFINITY, 0};
    std::ranges::transform(steps_, barred_.begin(),
                           [&](const Step& step) { return bar[step.may_cut_before]; });
  }

  /// The first code above each cut.
  std::vector<Code> cut() {
    std::vector<Code> codes;
    const std::size_t size = steps_.size() - 1;
    std::vector<Stretch> open{{0, size, sweep_up(0, size)}};
    sweep_down(0, size);
    while (!open.empty()) {
      const auto [first, end, whole] = open.back();
      open.pop_back();
      const std::size_t best = whole.classes > 1 ? best_cut(first, end, whole) : end;
      if (best == end) continue;
      const double choices = cut_cost_ == CutCost::rows
                                 ? whole.rows - 1
                                 : steps_[end].values_before - steps_[first].values_before - 1;
      const double profit =
          whole.information - below_[best] - above_[best] - least_price(whole, choices);
      if (profit <= 0) continue;
      // Each half inherits the sums from its outer end, and needs only those from the cut.
      const Side below = sweep_down(first, best);
      const Side above = sweep_up(best, end);
      if (profit <= below.classes * below.entropy() + above.classes * above.entropy()) continue;
      codes.push_back(steps_[best].first_code);
      open.push_back({first, best, below});
      open.push_back({best, end, above});
    }
    std::ranges::sort(codes);
    return codes;
  }

 private:
  struct Stretch {
    std::size_t first;
    std::size_t end;
    Side whole;
  };
  struct Tally {
    Weight rows = 0;
    double term = 0;
  };

  /// Takes `count` steps in one direction, and records the information gathered after each.
  Side sweep(const Step* step, std::size_t count, std::ptrdiff_t direction, double* information) {
    std::ranges::fill(tallies_, Tally{});
    Side side;
    double terms = 0;
    for (std::ptrdiff_t i = 0; count > 0; --count, i += direction) {
      Tally& tally = tallies_[step[i].label];
      tally.rows += step[i].weight;
      side.rows += step[i].weight;
      const double term = n_log_n_(tally.rows);
      terms += term - std::exchange(tally.term, term);
      information[i] = side.information = n_log_n_(side.rows) - terms;
    }
    side.classes = std::ranges::count_if(tallies_, [](Tally tally) { return tally.rows > 0; });
    return side;
  }
  Side sweep_up(std::size_t first, std::size_t end) {
    return sweep(&steps_[first], end - first, 1, &below_[first + 1]);
  }
  Side sweep_down(std::size_t first, std::size_t end) {
    return sweep(&steps_[end - 1], end - first, -1, &above_[end - 1]);
  }

  /// The step above the lowest of the best cuts, or `end` if there is no cut.
  std::size_t best_cut(std::size_t first, std::size_t end, const Side& whole) const {
    const auto information = [&](std::size_t i) { return below_[i] + above_[i] + barred_[i]; };
    // Two minima, so that each step need not wait for the last.
    double even = INFINITY;
    double odd = INFINITY;
    for (std::size_t i = first + 1; i < end; i += 2) {
      even = std::min(even, information(i));
      odd = std::min(odd, information(std::min(i + 1, end - 1)));
    }
    if (std::isinf(std::min(even, odd))) return end;
    // Equal sums that were added up in different orders must still tie.
    const double as_good = std::min(even, odd) + 1e-13 * n_log_n_(whole.rows);
    std::size_t best = first + 1;
    while (information(best) > as_good) ++best;
    return best;
  }

  std::vector<Step> steps_;
  NLogN n_log_n_;
  CutCost cut_cost_;
  std::vector<Tally> tallies_;
  /// For a cut before each step, the information on either side of it within its stretch.
  std::vector<double> below_;
  std::vector<double> above_;
  /// Infinite for a step within a value, and otherwise zero.
  std::vector<double> barred_;
};

}  // namespace

double cut_between(double low, double high) {
  const double middle = std::midpoint(low, high);
  return middle < high ? middle : low;
}

std::vector<double> mdl_cuts(std::span<const Count> counts, std::span<const double> numbers,
                             std::size_t classes, CutCost cut_cost) {
  while (!counts.empty() && counts.front().code == missing_code) counts = counts.subspan(1);
  if (counts.empty() || counts.front().code == counts.back().code) return {};
  std::vector<double> cuts;
  for (const Code code : Cutter(counts, classes, cut_cost).cut()) {
    const auto above = std::ranges::lower_bound(counts, code, {}, &Count::code);
    cuts.push_back(cut_between(numbers[std::prev(above)->code], numbers[code]));
  }
  return cuts;
}

}  // namespace leanset
