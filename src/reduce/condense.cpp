#include "reduce/condense.hpp"

#include <algorithm>
#include <functional>
#include <iterator>
#include <numeric>
#include <optional>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "reduce/guard.hpp"
#include "reduce/kept_rows.hpp"
#include "table/by_class.hpp"
#include "table/distinct.hpp"

namespace leanset {
namespace {

/// The other copies that vote on whether a row is outvoted (Wilson, 1972).
constexpr Weight voters = 3;
/// Where thousands of rows tie, keeping one rights no other. So after this many rounds of growing,
/// each takes twice as many rows as the last.
constexpr std::size_t patient_rounds = 32;

/// Of rows with equal features, 1-NN can only get the heaviest right.
std::vector<Row> winnable_rows(const Table& table) {
  RowGroups groups = group_by_features(table);
  std::vector<Row> winners = std::move(groups.first_row);
  for (Row row = 0; row < table.rows(); ++row) {
    Row& winner = winners[groups.group_of_row[row]];
    if (std::pair(table.weight(row), table.labels[winner]) >
        std::pair(table.weight(winner), table.labels[row])) {
      winner = row;
    }
  }
  std::sort(winners.begin(), winners.end());
  return winners;
}

/// The rows whose class no other class outweighs among their nearest other copies.
std::vector<Row> not_outvoted(const Communicator& comm, const Table& table,
                              std::span<const Extent> whole, std::span<const Row> rows) {
  std::vector<Weight> votes(table.classes.size());
  std::vector<Row> left = ask_neighbours(
      comm, Space(Norm::euclidean, table, whole), table, all_rows(table), rows, voters + 1, 1,
      [&](Row row, std::span<const Neighbour> neighbours, std::span<Row> answer) {
        std::fill(votes.begin(), votes.end(), 0);
        for (const Neighbour& found : neighbours) {
          votes[table.labels[found.row]] += found.weight - (found.row == row);
        }
        if (votes[table.labels[row]] == *std::max_element(votes.begin(), votes.end()))
          answer[0] = row;
      });
  std::erase(left, no_row);
  return left;
}

/// Each class's floor: its heaviest rows, judges first.
std::vector<Row> first_rows(const Table& table, std::span<const Row> judges, std::int64_t floor) {
  std::vector<bool> is_judge(table.rows());
  for (const Row row : judges) is_judge[row] = true;
  std::vector<Row> first;
  for (Sample& members : rows_by_class(table)) {
    std::vector<Row>& rows = members.rows;
    const auto end = rows.begin() + std::min<std::int64_t>(floor, rows.size());
    std::partial_sort(rows.begin(), end, rows.end(), [&](Row a, Row b) {
      return std::tuple(bool(is_judge[a]), table.weight(a), b) >
             std::tuple(bool(is_judge[b]), table.weight(b), a);
    });
    first.insert(first.end(), rows.begin(), end);
  }
  std::sort(first.begin(), first.end());
  return first;
}

/// Some rows and their nearest kept rows. Only the rows kept since the last look are searched,
/// unless they have changed knn's scale.
class Watch {
 public:
  Watch(const Table& table, std::span<const Row> rows)
      : table_(table), rows_(rows.begin(), rows.end()) {}

  bool empty() const { return rows_.empty(); }

  /// `kept` is in the order that the rows were added.
  void catch_up(const Communicator& comm, std::span<const Extent> whole,
                std::span<const Row> kept) {
    Space space = space_of(table_, kept, whole);
    if (space_ != space) {
      space_ = space;
      choices_.assign(rows_.size(), {});
      kept_seen_ = 0;
    }
    std::vector<Row> added(kept.begin() + kept_seen_, kept.end());
    std::ranges::sort(added);
    choose_again(comm, space, table_, added, rows_, choices_);
    kept_seen_ = kept.size();
  }

  /// Stops watching the rows that are right, or kept.
  void leave_wrong_rows(std::span<const Row> kept) {
    std::vector<bool> is_kept(table_.rows());
    for (const Row row : kept) is_kept[row] = true;
    std::size_t wrong = 0;
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      if (choices_[i].agrees || is_kept[rows_[i]]) continue;
      rows_[wrong] = rows_[i];
      choices_[wrong++] = choices_[i];
    }
    rows_.resize(wrong);
    choices_.resize(wrong);
  }

  /// Of the rows nearest to each kept row, keeps the `quota` heaviest of each class.
  void keep_heaviest(std::size_t quota, std::vector<Row>& kept) const {
    std::vector<std::size_t> order(rows_.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(),
                             [&](auto i) { return table_.weight(rows_[i]); });
    std::unordered_map<std::uint64_t, std::size_t> taken;
    for (const std::size_t i : order) {
      const std::uint64_t cell = std::uint64_t{choices_[i].row} << 32 | table_.labels[rows_[i]];
      if (taken[cell]++ < quota) kept.push_back(rows_[i]);
    }
  }

 private:
  const Table& table_;
  std::vector<Row> rows_;
  std::vector<Choice> choices_;
  std::optional<Space> space_;
  std::size_t kept_seen_ = 0;
};

/// Keeps more rows until 1-NN gets every judge right. A round asks only those that were wrong in
/// the last, and when none is left all are asked again.
void grow(const Communicator& comm, const Table& table, std::span<const Extent> whole,
          std::span<const Row> judges, std::vector<Row>& kept) {
  for (Watch all(table, judges);;) {
    all.catch_up(comm, whole, kept);
    Watch wrong = all;
    wrong.leave_wrong_rows(kept);
    if (wrong.empty()) break;
    for (std::size_t round = 1, quota = 1; !wrong.empty(); ++round) {
      if (round > patient_rounds) quota *= 2;
      wrong.keep_heaviest(quota, kept);
      wrong.catch_up(comm, whole, kept);
      wrong.leave_wrong_rows(kept);
    }
  }
  std::ranges::sort(kept);
}

/// Gives every row's weight to the nearest kept row of its class, the first of them on a tie.
Sample gather_weights(const Communicator& comm, const Table& table, std::span<const Extent> whole,
                      std::vector<Row> kept) {
  const Space space = space_of(table, kept, whole);
  std::vector<Weight> gathered(table.rows());
  for (const Sample& members : rows_by_class(table)) {
    std::vector<Row> heirs;
    std::vector<Row> dropped;
    std::ranges::set_intersection(members.rows, kept, std::back_inserter(heirs));
    std::ranges::set_difference(members.rows, kept, std::back_inserter(dropped));
    const std::vector<Row> heir = nearest_kept(comm, space, table, heirs, dropped, 1);
    for (std::size_t i = 0; i < dropped.size(); ++i) gathered[heir[i]] += table.weight(dropped[i]);
  }
  Sample sample{std::move(kept)};
  for (const Row row : sample.rows) sample.weights.push_back(table.weight(row) + gathered[row]);
  return sample;
}

}  // namespace

Condenser::Condenser(Communicator comm, Table distinct, const Thinning& options)
    : comm_(std::move(comm)),
      table_(std::move(distinct)),
      options_(options),
      whole_(extents_of(table_)) {
  auto& [judges, kept, choices] = grown_;
  judges = winnable_rows(table_);
  if (options.drop_outvoted) judges = not_outvoted(comm_, table_, whole_, judges);
  kept = first_rows(table_, judges, options.min_per_class);
  grow(comm_, table_, whole_, judges, kept);
  choices =
      nearest_kept(comm_, space_of(table_, kept, whole_), table_, kept, judges, Grown::remembered);
}

const Sample& Condenser::condense(double tolerance) {
  std::vector<Row> kept = prune(comm_, table_, whole_, grown_, tolerance, options_.min_per_class);
  if (std::exchange(last_pruned_, kept) == kept) return last_result_;
  if (options_.guard_rare) guard_rare_classes(comm_, table_, whole_, grown_.judges, kept);
  return last_result_ = gather_weights(comm_, table_, whole_, std::move(kept));
}

}  // namespace leanset
