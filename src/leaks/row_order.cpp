#include "leaks/row_order.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "leaks/rules.hpp"
#include "roles/by_value.hpp"

namespace leanset::leaks {
namespace {

using roles::FindingKind;

/// The fewest rows that a capture has, or a counter before it starts again, on average.
constexpr std::int64_t shortest_stretch = 10;

/// It gives up once there are more than `most_falls`.
template <class T>
void add_steps(std::span<const T> codes, std::int64_t most_falls, Steps& steps) {
  // Sums as narrow as the codes fill a vector, and cannot overflow in a block of this size.
  constexpr std::size_t block = 240;
  for (std::size_t first = 1; first < codes.size() && steps.falls <= most_falls; first += block) {
    T rises = 0;
    T falls = 0;
    T gaps = 0;
    const std::size_t end = std::min(first + block, codes.size());
    for (std::size_t row = first; row < end; ++row) {
      rises += T{codes[row] > codes[row - 1]};
      falls += T{codes[row] < codes[row - 1]};
      gaps += T{codes[row] == missing_code} & T{codes[row - 1] != missing_code};
    }
    steps.rises += rises;
    steps.falls += falls;
    steps.gaps += gaps;
  }
}

/// A cell's value in a form that ranks can compare, since each has its own codes for numbers.
double comparable_value(const Column& column, std::size_t row) {
  const Code code = column.codes[row];
  if (!column.is_numeric()) return code;
  return code == missing_code ? -HUGE_VAL : column.numbers[code];
}

/// Adds the steps from the last row of one run to the first of the next.
void add_steps_between_runs(const Communicator& comm, std::span<const Column> columns,
                            const std::vector<Run>& runs, std::span<Steps> steps) {
  std::map<std::uint64_t, int> rank_from;
  for (int rank = 0; const std::vector<Run>& theirs : comm.all_gather(runs)) {
    for (const Run& run : theirs) rank_from[run.first] = rank;
    ++rank;
  }
  std::vector<std::vector<double>> outgoing(comm.size());
  for (std::size_t end = 0; const Run& run : runs) {
    end += run.count;
    const auto next = rank_from.find(run.end());
    if (next == rank_from.end()) continue;
    for (const Column& column : columns) {
      outgoing[next->second].push_back(comparable_value(column, end - 1));
    }
  }
  const std::vector<std::vector<double>> incoming = comm.all_to_all(outgoing);
  std::vector<std::size_t> taken(comm.size());
  for (std::size_t first = 0; const Run& run : runs) {
    for (std::size_t at = 0; at < columns.size() && run.first > 0; ++at) {
      const int from = std::prev(rank_from.find(run.first))->second;
      const double before = incoming[from][taken[from]++];
      steps[at].rises += comparable_value(columns[at], first) > before ? 1 : 0;
      const int fall = comparable_value(columns[at], first) < before ? 1 : 0;
      steps[at].falls += fall;
      steps[at].gaps += columns[at].codes[first] == missing_code ? fall : 0;
    }
    first += run.count;
  }
}

/// Exact for each column that has no more falls than its entry in `most_falls`.
std::vector<Steps> count_steps(const Communicator& comm, std::span<const Column> columns,
                               std::vector<Run> runs, std::span<const std::int64_t> most_falls) {
  std::erase_if(runs, [](const Run& run) { return run.count == 0; });
  std::vector<Steps> steps(columns.size());
  for (std::size_t at = 0; at < columns.size(); ++at) {
    columns[at].codes.visit([&](auto codes) {
      for (std::size_t first = 0; const Run& run : runs) {
        add_steps(codes.subspan(first, run.count), most_falls[at], steps[at]);
        first += run.count;
      }
    });
  }
  add_steps_between_runs(comm, columns, runs, steps);
  std::vector<std::int64_t> sums;
  for (const auto [rises, falls, gaps] : steps) sums.insert(sums.end(), {rises, falls, gaps});
  comm.sum_each(sums);
  for (std::size_t at = 0; at < steps.size(); ++at) {
    steps[at] = {sums[3 * at], sums[3 * at + 1], sums[3 * at + 2]};
  }
  return steps;
}

/// The chance that two rows are of different classes.
double chance_of_change(const LabelledRows& rows, std::int64_t total) {
  std::map<ClassId, std::int64_t> rows_of_class;
  for (std::size_t label = 0; label < rows.rows_of_label.size(); ++label) {
    rows_of_class[rows.class_of_label[label]] += rows.rows_of_label[label];
  }
  double chance = 1;
  for (const auto& [label, count] : rows_of_class) {
    const double share = static_cast<double>(count) / static_cast<double>(total);
    chance -= share * share;
  }
  return chance;
}

}  // namespace

RowOrder::RowOrder(const Communicator& comm, const Shard& shard, const LabelledRows& rows)
    : rows_(std::reduce(rows.rows_of_label.begin(), rows.rows_of_label.end())) {
  std::vector<Column> columns = shard.table.features;
  // No column has more values than all the ranks' dictionaries have entries.
  std::vector<std::int64_t> entries(columns.size());
  std::ranges::transform(columns, entries.begin(), &Column::dictionary_size);
  comm.sum_each(entries);
  // A counter rises to a new value more often than it falls, and a capture's name never returns.
  std::vector<std::int64_t> most_falls(columns.size());
  std::ranges::transform(entries, most_falls.begin(), [&](std::int64_t values) {
    return values < shortest_stretch ? values : rows_ / shortest_stretch;
  });

  columns.push_back({.words = std::vector<std::string>(1), .codes = shard.table.labels});
  most_falls.push_back(rows_);
  steps_ = count_steps(comm, columns, shard.runs, most_falls);
  class_changes_ = steps_.back().rises + steps_.back().falls;
  const double chance = chance_of_change(rows, rows_);
  const double expected = chance * static_cast<double>(rows_);
  classes_come_in_runs_ = class_changes_ < expected - 4 * std::sqrt(expected * (1 - chance));
  is_sorted_ = class_changes_ < 2 * std::ssize(shard.table.classes);

  for (std::size_t at = 0; at < entries.size(); ++at) {
    const std::int64_t changes = steps_[at].rises + steps_[at].falls;
    may_follow_.push_back(steps_[at].falls <= most_falls[at] && changes > 0 &&
                          (changes < entries[at] || keeps_rising(steps_[at])));
  }
}

bool RowOrder::keeps_rising(Steps steps) const {
  // It may start again in each file, and files are mostly joined class by class.
  const std::int64_t restarts = steps.restarts();
  // The step out of a gap is a rise, whatever the value.
  const std::int64_t rises = steps.rises - steps.gaps;
  const bool seldom_falls =
      restarts * shortest_stretch * (restarts <= class_changes_ ? 1 : 10) <= rises;
  return classes_come_in_runs_ && seldom_falls && rises + 1 >= roles::fewest_to_judge;
}

// Rows may be sorted by a measurement too. That mostly has a usual value, or a long tail.
bool RowOrder::is_sorting_measurement(Steps steps, const ValueProfile& profile) const {
  if (10 * profile.commonest_rows > rows_) return true;
  return !is_sorted_ && steps.restarts() == 0 &&
         profile.numbers.back() - profile.median > 10 * (profile.median - profile.numbers.front());
}

std::optional<FindingKind> RowOrder::judge(std::size_t feature, const Column& column,
                                           const ValueProfile& profile, NameSays name) const {
  if (!may_follow(feature) || name.category || profile.has_traffic_words) return std::nullopt;
  const Steps steps = steps_[feature];
  if (column.is_numeric() && keeps_rising(steps) && !is_sorting_measurement(steps, profile)) {
    const bool surely_counts =
        10 * steps.rises >= 9 * rows_ &&
        (profile.is_consecutive() || (is_sorted_ && steps.restarts() == 0 && profile.is_whole()));
    if (!name.quantity || surely_counts) return FindingKind::counter;
  }

  const auto values = static_cast<std::int64_t>(profile.values);
  if (steps.rises + steps.falls != values - 1 || values * shortest_stretch > rows_) {
    return std::nullopt;
  }
  // A real feature that changes once also has one run for each value, so two values may not be
  // enough. A measurement also tends to have rare values, which a capture's number has not.
  const bool is_name =
      profile.numbers.empty()
          ? (!name.quantity || values > 2) && rows_ - profile.commonest_rows >= fewest_on_a_side
          : !name.quantity && values > 2 && profile.is_whole() &&
                profile.rarest_rows >= shortest_stretch && 5 * profile.commonest_rows <= 4 * rows_;
  return is_name ? std::optional(FindingKind::capture) : std::nullopt;
}

}  // namespace leanset::leaks
