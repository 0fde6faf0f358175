#include "reduce/prune.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "reduce/kept_rows.hpp"

namespace leanset {
namespace {

/// How many kept rows hold each extreme that knn's scaling rests on.
class Extremes {
 public:
  Extremes(const Table& table, std::span<const Row> kept)
      : table_(table), extents_(extents_of(table, kept)), holders_(3 * extents_.size()) {
    for (const Row row : kept) for_each_held(row, [](std::size_t& holders) { ++holders; });
  }

  bool rest_on(Row row) {
    bool alone = false;
    for_each_held(row, [&](std::size_t holders) { alone = alone || holders == 1; });
    return alone;
  }
  void remove(Row row) {
    for_each_held(row, [](std::size_t& holders) { --holders; });
  }

 private:
  void for_each_held(Row row, auto use) {
    for (std::size_t feature = 0; feature < extents_.size(); ++feature) {
      const Column& column = table_.features[feature];
      // A nominal feature that becomes constant adds the same to every distance.
      if (!column.is_numeric()) continue;
      const Extent& extent = extents_[feature];
      const double value = column.numbers[column.codes[row]];
      if (value == extent.low) use(holders_[3 * feature]);
      if (value == extent.high) use(holders_[3 * feature + 1]);
      if (std::isnan(value) && extent.low == extent.high) use(holders_[3 * feature + 2]);
    }
  }

  const Table& table_;
  std::vector<Extent> extents_;
  std::vector<std::size_t> holders_;
};

class Pruner {
 public:
  Pruner(const Communicator& comm, const Table& table, std::span<const Extent> whole,
         const Grown& grown, double tolerance, std::int64_t min_per_class)
      : comm_(comm),
        table_(table),
        judges_(grown.judges),
        tolerance_(tolerance),
        min_per_class_(min_per_class),
        kept_(grown.kept),
        space_(space_of(table, kept_, whole)),
        extremes_(table, kept_),
        is_kept_(table.rows()),
        lists_(grown.choices),
        first_in_cell_(table.rows(), no_row),
        next_in_cell_(judges_.size()),
        cell_weights_(table.rows()),
        class_weights_(table.classes.size()),
        class_rows_(table.classes.size()),
        errors_(table.classes.size()),
        changes_(table.classes.size()) {
    for (const Row row : kept_) {
      is_kept_[row] = true;
      ++class_rows_[table.labels[row]];
    }
    for (Row judge = 0; judge < judges_.size(); ++judge) {
      class_weights_[table.labels[judges_[judge]]] += table.weight(judges_[judge]);
      charge(judge, choice(judge, 0), 1, errors_);
      enter_cell(judge);
    }
  }

  const std::vector<Row>& kept() const { return kept_; }

  /// Removes the rows whose loss costs at most `price`, as a share of the classes' weights.
  void remove_up_to(double price) {
    for (bool again = true; again;) {
      std::vector<Row> order = kept_;
      std::stable_sort(order.begin(), order.end(),
                       [&](Row a, Row b) { return cell_weights_[a] < cell_weights_[b]; });
      again = false;
      for (const Row row : order) {
        if (class_rows_[table_.labels[row]] <= min_per_class_) continue;
        if (!price_removal(row)) {
          again = true;
        } else if (can_afford(price) && !extremes_.rest_on(row)) {
          remove(row);
        }
      }
      std::erase_if(kept_, [&](Row row) { return !is_kept_[row]; });
      if (again) refresh();
    }
  }

 private:
  static constexpr std::size_t remembered = Grown::remembered;

  /// The judge's n-th nearest row among those still kept, if it remembers so many.
  Row choice(Row judge, std::size_t n) const {
    for (const Row row : std::span(lists_).subspan(judge * remembered, remembered)) {
      if (row == no_row || (is_kept_[row] && n-- == 0)) return row;
    }
    return no_row;
  }

  /// Searches again for the judges that have no second choice left.
  void refresh() {
    std::vector<Row> stale;
    std::vector<Row> queries;
    for (Row judge = 0; judge < judges_.size(); ++judge) {
      if (choice(judge, 1) != no_row) continue;
      stale.push_back(judge);
      queries.push_back(judges_[judge]);
    }
    const std::vector<Row> found = nearest_kept(comm_, space_, table_, kept_, queries, remembered);
    for (std::size_t i = 0; i < stale.size(); ++i) {
      std::copy_n(&found[i * remembered], remembered, &lists_[stale[i] * remembered]);
    }
  }

  void enter_cell(Row judge) {
    const Row nearest = choice(judge, 0);
    next_in_cell_[judge] = std::exchange(first_in_cell_[nearest], judge);
    cell_weights_[nearest] += table_.weight(judges_[judge]);
  }

  /// An error counts against both classes, as it does in their F-measures.
  void charge(Row judge, Row nearest, Weight sign, std::vector<Weight>& errors) const {
    const Row row = judges_[judge];
    if (table_.labels[row] == table_.labels[nearest]) return;
    errors[table_.labels[row]] += sign * table_.weight(row);
    errors[table_.labels[nearest]] += sign * table_.weight(row);
  }

  /// Sets the changes in each class's errors. False if a judge has to search again first.
  bool price_removal(Row row) {
    std::fill(changes_.begin(), changes_.end(), 0);
    for (Row judge = first_in_cell_[row]; judge != no_row; judge = next_in_cell_[judge]) {
      const Row second = choice(judge, 1);
      if (second == no_row) return false;
      charge(judge, row, -1, changes_);
      charge(judge, second, 1, changes_);
    }
    return true;
  }

  bool can_afford(double price) const {
    double cost = 0;
    for (std::size_t label = 0; label < changes_.size(); ++label) {
      if (changes_[label] == 0) continue;
      const auto weight = static_cast<double>(std::max<Weight>(class_weights_[label], 1));
      const auto errors = static_cast<double>(errors_[label] + changes_[label]);
      if (changes_[label] > 0 && errors > tolerance_ * weight) return false;
      cost += static_cast<double>(changes_[label]) / weight;
    }
    return cost <= price;
  }

  void remove(Row row) {
    is_kept_[row] = false;
    --class_rows_[table_.labels[row]];
    extremes_.remove(row);
    for (std::size_t label = 0; label < errors_.size(); ++label) errors_[label] += changes_[label];
    for (Row judge = first_in_cell_[row]; judge != no_row;) {
      enter_cell(std::exchange(judge, next_in_cell_[judge]));
    }
  }

  const Communicator& comm_;
  const Table& table_;
  std::span<const Row> judges_;
  double tolerance_;
  std::int64_t min_per_class_;
  std::vector<Row> kept_;
  Space space_;
  Extremes extremes_;
  std::vector<bool> is_kept_;
  /// [judge, choice]
  std::vector<Row> lists_;
  /// A kept row's cell is the linked list of the judges that it is nearest to.
  std::vector<Row> first_in_cell_;
  std::vector<Row> next_in_cell_;
  std::vector<Weight> cell_weights_;
  std::vector<Weight> class_weights_;
  std::vector<std::int64_t> class_rows_;
  std::vector<Weight> errors_;
  std::vector<Weight> changes_;
};

}  // namespace

std::vector<Row> prune(const Communicator& comm, const Table& table, std::span<const Extent> whole,
                       const Grown& grown, double tolerance, std::int64_t min_per_class) {
  Pruner pruner(comm, table, whole, grown, tolerance, min_per_class);
  pruner.remove_up_to(0);
  for (int halvings = 12; tolerance > 0 && halvings >= -1; --halvings) {
    pruner.remove_up_to(std::ldexp(tolerance, -halvings));
  }
  return pruner.kept();
}

}  // namespace leanset
