// Folds work on a whole table, and need only be even in units. So they take the shuffled units of
// each class in turn.

#include "table/folds.hpp"

#include <algorithm>

#include "base/assert.hpp"
#include "base/random.hpp"
#include "table/distinct.hpp"
#include "table/pick.hpp"
#include "table/split_units.hpp"

namespace leanset {
namespace {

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
