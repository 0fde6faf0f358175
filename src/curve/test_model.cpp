// Tests one trial's model. The test rows lie class by class, so the confusion matrix is counted one
// row at a time, and only its cells that are not 0 are kept. A trial thus needs memory for its
// classes and its test rows, and never for the square of its classes.

#include "curve/test_model.hpp"

#include <algorithm>
#include <utility>

#include "base/assert.hpp"

namespace leanset {
namespace {

/// Long enough for a model to sort its queries, and short enough to stay in the cache.
constexpr std::size_t rows_predicted_together = 1 << 16;

/// The test rows from `first` to `end`, less the copies of them that are in `trained_on`.
void list_test_rows(const Table& test, const Sample& trained_on, Row first, Row end,
                    Sample& listed) {
  auto& [rows, copies] = listed;
  copies.assign(test.weights.begin() + first, test.weights.begin() + end);
  std::size_t at = std::ranges::lower_bound(trained_on.rows, first) - trained_on.rows.begin();
  for (; at < trained_on.rows.size() && trained_on.rows[at] < end; ++at) {
    copies[trained_on.rows[at] - first] -= trained_on.weights[at];
  }
  // Rows with no copy left are overwritten. A branch here would be mispredicted for half the rows.
  rows.resize(end - first);
  std::size_t kept = 0;
  for (Row row = first; row < end; ++row) {
    const Weight left = copies[row - first];
    rows[kept] = row;
    copies[kept] = left;
    kept += left > 0 ? 1 : 0;
  }
  rows.resize(kept);
  copies.resize(kept);
}

/// Counts test rows, which must come in rising order of their class.
class ConfusionCounter {
 public:
  ConfusionCounter(const Pool& pool, const Sample& drawn)
      : pool_(pool), is_novel_(pool.table.rows() + 1, 1), matrix_row_(pool.test().classes.size()) {
    for (const Row row : drawn.rows) is_novel_[pool.first_duplicates[row]] = 0;
  }

  void count(const Sample& tested, std::span<const ClassId> predicted) {
    const auto label_of = [&](Row row) { return pool_.test().labels[row]; };
    for (std::size_t first = 0, end = 0; first < tested.rows.size(); first = end) {
      const ClassId actual = label_of(tested.rows[first]);
      LEANSET_ASSERT(actual >= actual_);
      if (actual != actual_) finish_matrix_row();
      actual_ = actual;
      end = std::ranges::upper_bound(tested.rows, actual, {}, label_of) - tested.rows.begin();
      count_one_class(tested, predicted, first, end);
    }
  }

  Confusions finish() {
    finish_matrix_row();
    return std::move(confusions_);
  }

 private:
  struct Counts {
    Weight all = 0;
    Weight novel = 0;

    void add(const Counts& more) {
      all += more.all;
      novel += more.novel;
    }
  };

  void count_one_class(const Sample& tested, std::span<const ClassId> predicted, std::size_t first,
                       std::size_t end) {
    // Most rows are right, and a sum in registers is faster than one in memory.
    Counts right;
    for (std::size_t at = first; at < end; ++at) {
      const Weight copies = tested.weights[at];
      const Counts counts{copies, copies * is_novel_[pool_.test_first_duplicates[tested.rows[at]]]};
      if (predicted[at] == actual_) [[likely]] {
        right.add(counts);
      } else {
        matrix_row_[predicted[at]].add(counts);
      }
    }
    matrix_row_[actual_].add(right);
  }

  void finish_matrix_row() {
    for (std::uint32_t predicted = 0; predicted < matrix_row_.size(); ++predicted) {
      const Counts counts = std::exchange(matrix_row_[predicted], {});
      if (counts.all > 0) confusions_.all.push_back({actual_, predicted, counts.all});
      if (counts.novel > 0) confusions_.novel.push_back({actual_, predicted, counts.novel});
    }
  }

  const Pool& pool_;
  /// By a row's first duplicate in the pool. The last entry is for test rows that have none.
  std::vector<std::uint8_t> is_novel_;
  ClassId actual_ = 0;
  /// The counts of the class `actual_`, by predicted class.
  std::vector<Counts> matrix_row_;
  Confusions confusions_;
};

}  // namespace

Confusions test_model(const Predictor& predictor, const Pool& pool, const Sample& drawn) {
  const Table& test = pool.test();
  LEANSET_ASSERT(test.weights.size() == test.rows());
  const Sample none;
  ConfusionCounter counter(pool, drawn);
  Sample tested;
  for (std::size_t first = 0; first < test.rows(); first += rows_predicted_together) {
    const std::size_t end = std::min(first + rows_predicted_together, test.rows());
    list_test_rows(test, pool.fixed_test ? none : drawn, first, end, tested);
    counter.count(tested, predictor.predict(tested.rows));
  }
  return counter.finish();
}

}  // namespace leanset
