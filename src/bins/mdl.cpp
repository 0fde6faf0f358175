// Supervised discretisation (Fayyad and Irani, "Multi-interval discretization of continuous-valued
// attributes for classification learning", IJCAI 1993). A range of values is cut where that leaves
// the least class information, if the saving pays for describing the cut. Both sides are then cut
// in the same way.
//
// The information in a set of N rows, T_c of them in class c, is N H = N log N - sum T_c log T_c.
// Let g_T(x) = x log x + (T - x) log (T - x). A cut that has n rows below it, x_c of class c,
// leaves
//
//   g_N(n) - sum g_Tc(x_c).
//
// g is convex. With a tangent in place of g_N, each class's part is concave in x_c, and so least at
// one end of a range of cuts. Branch and bound with that bound rules out most ranges unread.

#include "bins/mdl.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <optional>
#include <utility>

namespace leanset {
namespace {

/// n log2 n, from a table for all but the largest n.
class NLogN {
 public:
  explicit NLogN(Weight largest)
      : table_(largest < 1 << 15 ? table<1 << 15>() : table<1 << 17>()) {}
  double operator()(Weight n) const {
    return static_cast<std::size_t>(n) < table_.size() ? table_[n] : compute(n);
  }
  /// g_total(below), as the top of this file defines it.
  double parted(Weight below, Weight total) const {
    if (static_cast<std::size_t>(total) >= table_.size()) [[unlikely]] {
      return parted_beyond_table(below, total);
    }
    return table_[below] + table_[total - below];
  }

 private:
  static double compute(Weight n) { return n * std::log2(static_cast<double>(n)); }
  /// The long table takes a millisecond to fill, which small jobs would notice.
  template <std::size_t size>
  static std::span<const double> table() {
    static const std::vector<double> values = [] {
      std::vector<double> all(size);
      for (std::size_t n = 1; n < size; ++n) all[n] = compute(static_cast<Weight>(n));
      return all;
    }();
    return values;
  }
  [[gnu::noinline]] double parted_beyond_table(Weight below, Weight total) const {
    return (*this)(below) + (*this)(total - below);
  }
  std::span<const double> table_;
};

/// Prefix sums of the counts, kept only at some places between two values. The first places are an
/// evenly spaced grid from one end to the other, and each cut that is tried adds one.
class PrefixSums {
 public:
  struct Place {
    std::size_t count;  ///< the first above it
    std::size_t values;
    Weight rows;
  };

  PrefixSums(std::span<const Count> counts, std::size_t classes)
      : counts_(counts), classes_(classes), places_(1), by_class_(classes) {
    // A place costs a number for each class, and a wider spacing leaves more counts to read.
    const auto spacing = static_cast<std::size_t>(40 + 2 * classes + std::sqrt(counts.size()) / 4);
    places_.reserve(counts.size() / spacing + 16);
    by_class_.reserve(places_.capacity() * classes);
    for (std::size_t end = 0; end < counts.size(); add(places_.size() - 1, end)) {
      end = std::min(end + spacing, counts.size());
      while (end < counts.size() && counts[end].code == counts[end - 1].code) ++end;
    }
  }

  std::size_t size() const { return places_.size(); }
  const Place& operator[](std::size_t place) const { return places_[place]; }
  const Weight* by_class(std::size_t place) const { return &by_class_[place * classes_]; }

  /// Adds the place before count `end`, reckoned from an earlier one.
  std::size_t add(std::size_t from, std::size_t end) {
    by_class_.resize(by_class_.size() + classes_);
    Weight* const rows = &by_class_[size() * classes_];
    std::copy_n(by_class(from), classes_, rows);
    Place place = places_[from];
    for (Code last = missing_code; place.count < end; ++place.count) {
      const auto [code, label, weight] = counts_[place.count];
      rows[label] += weight;
      place.rows += weight;
      place.values += code != std::exchange(last, code) ? 1 : 0;
    }
    places_.push_back(place);
    return size() - 1;
  }

 private:
  std::span<const Count> counts_;
  std::size_t classes_;
  std::vector<Place> places_;
  std::vector<Weight> by_class_;
};

/// From one place to another, with the grid places that lie between them.
struct Range {
  std::size_t low;
  std::size_t high;
  std::size_t first_on_grid;
  std::size_t end_on_grid;
};

struct Side {
  Weight rows = 0;
  double information = 0;
  int classes = 0;
  double class_bits() const { return classes * information / static_cast<double>(rows); }
};

/// log2(3^k - 2)
double class_list_bits(int classes) {
  static const auto exact = [] {
    std::array<double, 40> bits{};
    for (std::size_t k = 1; k < bits.size(); ++k) bits[k] = std::log2(std::pow(3, k) - 2);
    return bits;
  }();
  return classes < std::ssize(exact) ? exact[classes] : classes * std::log2(3);
}

class MdlSearch {
 public:
  MdlSearch(std::span<const Count> counts, std::size_t classes, CutCost cut_cost)
      : counts_(counts),
        classes_(classes),
        cut_cost_(cut_cost),
        places_(counts, classes),
        n_log_n_(places_[places_.size() - 1].rows),
        class_sums_(classes) {}

  /// The first count above each cut.
  std::vector<std::size_t> cut() {
    std::vector<std::size_t> cuts;
    const std::size_t last = places_.size() - 1;
    std::vector<std::pair<Range, Side>> open{{{0, last, 1, last}, side(0, last)}};
    while (!open.empty()) {
      const auto [range, whole] = open.back();
      open.pop_back();
      const std::size_t values = places_[range.high].values - places_[range.low].values;
      if (whole.classes < 2 || values < 2) continue;
      const double choices = cut_cost_ == CutCost::rows ? whole.rows - 1 : values - 1;
      // The MDL test: the information left, plus each side's `class_bits`, must be below this.
      const double budget = whole.information + whole.class_bits() - std::log2(choices) -
                            class_list_bits(whole.classes);
      const std::optional<CandidateCut> best = best_cut(range, budget);
      if (!best) continue;
      const std::size_t place = places_.add(best->interval.low, best->count);
      const Side below = side(range.low, place);
      const Side above = side(place, range.high);
      if (best->information + below.class_bits() + above.class_bits() >= budget) continue;
      cuts.push_back(best->count);
      const std::size_t next = best->interval.end_on_grid;
      const bool is_on_grid = best->count == places_[best->interval.high].count;
      open.push_back({{range.low, place, range.first_on_grid, next}, below});
      open.push_back({{place, range.high, next + is_on_grid, range.end_on_grid}, above});
    }
    std::ranges::sort(cuts);
    return cuts;
  }

 private:
  struct CandidateCut {
    std::size_t count;
    double information;
    Range interval;
  };
  struct ClassSums {
    Weight below;
    Weight total;
    double term;
  };

  Side side(std::size_t low, std::size_t high) const {
    Side side{.rows = places_[high].rows - places_[low].rows};
    side.information = n_log_n_(side.rows);
    for (std::size_t c = 0; c < classes_; ++c) {
      const Weight rows = places_.by_class(high)[c] - places_.by_class(low)[c];
      side.information -= n_log_n_(rows);
      side.classes += rows > 0 ? 1 : 0;
    }
    return side;
  }

  /// The lowest of the cuts that leave the least information, unless that is over the budget.
  std::optional<CandidateCut> best_cut(const Range& range, double budget) {
    origin_ = range.low;
    rows_ = places_[range.high].rows - places_[origin_].rows;
    present_.clear();
    for (std::size_t c = 0; c < classes_; ++c) {
      class_sums_[c].total = places_.by_class(range.high)[c] - places_.by_class(origin_)[c];
      if (class_sums_[c].total > 0) present_.push_back(c);
    }
    terms_.resize(places_.size() * classes_);
    evaluate(range.low);
    evaluate(range.high);
    // Equal sums that were added up in different orders must still tie.
    rounding_ = 1e-13 * n_log_n_(rows_);
    least_ = budget;
    candidates_.clear();
    search(range);

    std::optional<CandidateCut> best;
    for (const CandidateCut& candidate : candidates_) {
      if (candidate.information > least_ + rounding_) continue;
      if (!best || candidate.count < best->count) best = candidate;
    }
    return best;
  }

  /// Branch and bound, the more promising half first.
  void search(const Range& range) {
    if (range.first_on_grid == range.end_on_grid) return try_each_cut(range);
    const std::size_t middle = std::midpoint(range.first_on_grid, range.end_on_grid - 1);
    least_ = std::min(least_, evaluate(middle));
    const Range halves[]{{range.low, middle, range.first_on_grid, middle},
                         {middle, range.high, middle + 1, range.end_on_grid}};
    const double bounds[]{bound(halves[0]), bound(halves[1])};
    const int first = bounds[1] < bounds[0] ? 1 : 0;
    for (const int half : {first, 1 - first}) {
      if (bounds[half] <= least_ + 2 * rounding_) search(halves[half]);
    }
  }

  Weight rows_below(std::size_t place) const { return places_[place].rows - places_[origin_].rows; }
  Weight rows_below(std::size_t place, std::size_t c) const {
    return places_.by_class(place)[c] - places_.by_class(origin_)[c];
  }

  /// The information that a cut at the place leaves. Notes each class's term of it.
  double evaluate(std::size_t place) {
    double information = n_log_n_.parted(rows_below(place), rows_);
    for (const std::size_t c : present_) {
      information -= terms_[place * classes_ + c] =
          n_log_n_.parted(rows_below(place, c), class_sums_[c].total);
    }
    return information;
  }

  /// A lower bound on the information that any cut in the range leaves. `evaluate` must have been
  /// called for both its ends.
  double bound(const Range& range) const {
    const double below = (rows_below(range.low) + rows_below(range.high)) / 2.0;
    // Only beyond 2^53 rows can the difference round to nothing.
    const double log_above = std::log2(std::max(rows_ - below, 0.5));
    const double slope = std::log2(below) - log_above;
    double least = rows_ * log_above;
    for (const std::size_t c : present_) {
      least += std::min(slope * rows_below(range.low, c) - terms_[range.low * classes_ + c],
                        slope * rows_below(range.high, c) - terms_[range.high * classes_ + c]);
    }
    return least;
  }

  /// Tries the cut after each value between two neighbouring places.
  void try_each_cut(const Range& interval) {
    double terms = 0;
    for (const std::size_t c : present_) {
      class_sums_[c].below = rows_below(interval.low, c);
      terms += class_sums_[c].term = terms_[interval.low * classes_ + c];
    }
    Weight below = rows_below(interval.low);
    const std::size_t end =
        places_[interval.high].count - (rows_below(interval.high) == rows_ ? 1 : 0);
    // Copies, which the stores in the loop cannot alias.
    const NLogN n_log_n = n_log_n_;
    const Weight rows = rows_;
    const Count* const counts = counts_.data();
    ClassSums* const class_sums = class_sums_.data();
    double reach = least_ + rounding_;
    std::size_t i = places_[interval.low].count;
    for (ClassId label = counts[i].label; i < end; ++i) {
      ClassSums& sums = class_sums[std::exchange(label, counts[i + 1].label)];
      below += counts[i].weight;
      const double term = n_log_n.parted(sums.below += counts[i].weight, sums.total);
      terms += term - std::exchange(sums.term, term);
      const double information = n_log_n.parted(below, rows) - terms;
      if (information <= reach && counts[i + 1].code != counts[i].code) {
        least_ = std::min(least_, information);
        reach = least_ + rounding_;
        candidates_.push_back({i + 1, information, interval});
      }
    }
  }

  std::span<const Count> counts_;
  std::size_t classes_;
  CutCost cut_cost_;
  PrefixSums places_;
  NLogN n_log_n_;

  // The search for one cut.
  std::size_t origin_ = 0;
  Weight rows_ = 0;
  std::vector<std::size_t> present_;
  std::vector<ClassSums> class_sums_;
  std::vector<double> terms_;  ///< [place, class]
  double rounding_ = 0;
  double least_ = 0;
  std::vector<CandidateCut> candidates_;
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
  for (const std::size_t above : MdlSearch(counts, classes, cut_cost).cut()) {
    cuts.push_back(cut_between(numbers[counts[above - 1].code], numbers[counts[above].code]));
  }
  return cuts;
}

}  // namespace leanset
