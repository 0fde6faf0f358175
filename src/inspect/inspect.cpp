#include "inspect/inspect.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "inspect/possible_duplicates.hpp"
#include "inspect/sparse_counts.hpp"
#include "table/counts.hpp"
#include "table/distinct.hpp"
#include "table/missing.hpp"

namespace leanset {
namespace {

struct Measures {
  std::size_t feature = 0;
  std::int64_t distinct_values = 0;
  double minimum = NAN;
  double maximum = NAN;
  /// The rows whose class the feature tells, and those that it tells to be normal or an attack.
  Weight right = 0;
  Weight right_side = 0;
};

/// Counts the rows that are of their value's commonest class, one value after another.
struct RightRows {
  /// The class that a value with a single row is taken for.
  ClassId fallback = 0;
  Weight count = 0;

  // A row cannot vouch for itself, or a column would score well for having distinct values.
  void add(ClassId top_class, Weight top_rows, Weight all_rows, bool is_number) {
    count += top_rows > 1 ? top_rows : (all_rows == 1) & (top_class == fallback);
    if (is_number) fallback = top_class;
  }
};

/// `only_class` and `counts` are the parts of SparseCounts. The first is empty if `counts` has all.
Measures measure(std::size_t feature, const Column& column, std::span<const ClassId> only_class,
                 const Counts& counts, ClassId largest, ClassId larger_side) {
  const bool is_numeric = column.is_numeric();
  RightRows classes{largest};
  RightRows sides{larger_side};
  std::int64_t values = 0;
  Code lowest = ~Code{0};
  Code highest = missing_code;
  const auto add_values = [&](Code first, Code last, std::int64_t count) {
    values += count;
    lowest = std::min(lowest, first);
    highest = last;
  };
  // Each of these values is taken for the class of the one before, in a loop that is vectorised.
  const auto add_single_rows = [&](Code first, Code end) {
    classes.add(only_class[first], 1, 1, first != missing_code);
    sides.add(only_class[first] != 0, 1, 1, first != missing_code);
    if (first == missing_code) return;
    Code same_class = 0;
    Code same_side = 0;
    for (std::size_t at = first + 1; at < end; ++at) {
      same_class += Code{only_class[at] == only_class[at - 1]};
      same_side += Code{only_class[at] == 0} ^ Code { only_class[at - 1] != 0 };
    }
    classes = {only_class[end - 1], classes.count + same_class};
    sides = {only_class[end - 1] != 0, sides.count + same_side};
    add_values(first, end - 1, end - first);
  };
  Code code = missing_code;
  for (auto next = counts.begin();;) {
    const Code end = next == counts.end() || only_class.empty() ? only_class.size() : next->code;
    while (code < end) {
      const Code first = code++;
      if (only_class[first] == no_class) continue;
      while (first != missing_code && code < end && only_class[code] != no_class) ++code;
      add_single_rows(first, code);
    }
    if (next == counts.end()) break;
    Count top = *next++;
    const Weight normal = top.label == 0 ? top.weight : 0;
    Weight rows = top.weight;
    for (; next != counts.end() && next->code == top.code; ++next) {
      rows += next->weight;
      if (next->weight > top.weight) top = *next;
    }
    const bool is_value = top.code != missing_code;
    classes.add(top.label, top.weight, rows, is_value && is_numeric);
    sides.add(2 * normal < rows, std::max(normal, rows - normal), rows, is_value && is_numeric);
    if (is_value) add_values(top.code, top.code, 1);
  }
  const bool has_range = is_numeric && values > 0;
  return {.feature = feature,
          .distinct_values = values,
          .minimum = has_range ? column.numbers[lowest] : NAN,
          .maximum = has_range ? column.numbers[highest] : NAN,
          .right = classes.count,
          .right_side = sides.count};
}

/// Of the features that this rank owns.
std::vector<Measures> measure_features(const Communicator& comm, const Table& table,
                                       ClassId largest, ClassId larger_side) {
  std::vector<std::size_t> sparse;
  std::vector<std::size_t> others;
  for (std::size_t feature = 0; const bool is_sparse : have_sparse_counts(comm, table)) {
    (is_sparse ? sparse : others).push_back(feature++);
  }
  std::vector<Measures> owned;
  for_each_owned_feature(
      comm, take_features(table, others),
      [&](std::size_t at, const Column& column, const Counts& counts) {
        owned.push_back(measure(others[at], column, {}, counts, largest, larger_side));
      });
  if (sparse.empty()) return owned;
  for_each_sparse_feature(comm, take_features(table, sparse),
                          [&](std::size_t at, const Column& column, const SparseCounts& counts) {
                            owned.push_back(measure(sparse[at], column, counts.only_class,
                                                    counts.repeated, largest, larger_side));
                          });
  return owned;
}

std::vector<FeatureProfile> profile_features(const Communicator& comm, const Data& data) {
  const Table& table = data.shard.table;
  const std::vector<Weight>& class_counts = data.summary.class_counts;
  const auto largest = std::ranges::max_element(class_counts);
  const auto total = static_cast<double>(std::reduce(class_counts.begin(), class_counts.end()));
  const auto normal = static_cast<double>(class_counts.front());
  const auto avoids_most_errors = [&](Weight right, double by_guessing) {
    return 10 * (total - static_cast<double>(right)) <= total - by_guessing;
  };

  const std::vector<Measures> owned =
      measure_features(comm, table, largest - class_counts.begin(), 2 * normal < total);
  std::vector<std::int64_t> missing(table.features.size());
  std::ranges::transform(table.features, missing.begin(), count_missing);
  comm.sum_each(missing);

  std::vector<FeatureProfile> profiles(table.features.size());
  for (const std::vector<Measures>& part : comm.all_gather(owned)) {
    for (const Measures& measures : part) {
      const Column& column = table.features[measures.feature];
      const auto right = static_cast<double>(measures.right);
      profiles[measures.feature] = {
          .name = column.name,
          .kind = column.is_numeric() ? FeatureKind::numeric : FeatureKind::nominal,
          .distinct_values = measures.distinct_values,
          .missing_cells = missing[measures.feature],
          .minimum = measures.minimum,
          .maximum = measures.maximum,
          .accuracy_alone = right / total,
          .gives_label_away = avoids_most_errors(measures.right, *largest),
          .gives_attacks_away =
              table.has_normal_class &&
              avoids_most_errors(measures.right_side, std::max(normal, total - normal))};
    }
  }
  return profiles;
}

std::vector<ClassProfile> profile_classes(const Communicator& comm, const Shard& shard) {
  std::vector<std::int64_t> rows(shard.table.classes.size());
  Shard compared = shard;
  if (const std::optional<std::vector<Row>> possible =
          find_possible_duplicates(comm, shard.table)) {
    compared = take_rows(comm, shard, *possible);
    for (const ClassId label : shard.table.labels) ++rows[label];
    for (const ClassId label : compared.table.labels) --rows[label];
  }
  const Table distinct = distinct_rows(comm, std::move(compared)).table;
  const std::vector<Row> group = group_by_features(distinct).group_of_row;
  std::vector<Weight> conflicting(distinct.classes.size());
  for (std::size_t row = 0; row < distinct.rows(); ++row) {
    ++rows[distinct.labels[row]];
    if ((row > 0 && group[row - 1] == group[row]) ||
        (row + 1 < distinct.rows() && group[row + 1] == group[row])) {
      conflicting[distinct.labels[row]] += distinct.weight(row);
    }
  }
  comm.sum_each(rows);
  comm.sum_each(conflicting);
  std::vector<ClassProfile> profiles;
  profiles.reserve(rows.size());
  for (std::size_t label = 0; label < rows.size(); ++label) {
    profiles.push_back({distinct.classes[label], rows[label], conflicting[label]});
  }
  return profiles;
}

}  // namespace

Inspection inspect(const Communicator& comm, const Data& data) {
  Inspection inspection{profile_features(comm, data), profile_classes(comm, data.shard)};
  for (std::size_t label = 0; label < inspection.classes.size(); ++label) {
    const ClassProfile& profile = inspection.classes[label];
    inspection.repeated_rows += data.summary.class_counts[label] - profile.distinct_rows;
    inspection.conflicting_rows += profile.conflicting_rows;
  }
  return inspection;
}

}  // namespace leanset
