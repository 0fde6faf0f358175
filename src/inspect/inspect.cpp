#include "inspect/inspect.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "table/counts.hpp"
#include "table/distinct.hpp"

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
    count += top_rows > 1 ? top_rows : all_rows == 1 && top_class == fallback;
    if (is_number) fallback = top_class;
  }
};

Measures measure(std::size_t feature, const Column& column, const Counts& counts, ClassId largest,
                 ClassId larger_side) {
  Measures measures{.feature = feature};
  const bool is_numeric = column.is_numeric();
  RightRows classes{largest};
  RightRows sides{larger_side};
  for (auto next = counts.begin(); next != counts.end();) {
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
    measures.distinct_values += is_value;
  }
  measures.right = classes.count;
  measures.right_side = sides.count;
  if (is_numeric && measures.distinct_values > 0) {
    const auto first = std::ranges::upper_bound(counts, missing_code, {}, &Count::code);
    measures.minimum = column.numbers[first->code];
    measures.maximum = column.numbers[counts.back().code];
  }
  return measures;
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

  std::vector<Measures> owned;
  for_each_owned_feature(
      comm, table, [&](std::size_t feature, const Column& column, const Counts& counts) {
        owned.push_back(
            measure(feature, column, counts, largest - class_counts.begin(), 2 * normal < total));
      });
  std::vector<std::int64_t> missing;
  missing.reserve(table.features.size());
  for (const Column& column : table.features) {
    missing.push_back(
        column.codes.visit([](auto codes) { return std::ranges::count(codes, missing_code); }));
  }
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
  const Table distinct = distinct_rows(comm, shard).table;
  const std::vector<Row> group = group_by_features(distinct).group_of_row;
  std::vector<std::int64_t> rows(distinct.classes.size());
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
