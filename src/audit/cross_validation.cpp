#include "audit/cross_validation.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "audit/held_out.hpp"
#include "classify/evaluation.hpp"
#include "classify/scores.hpp"
#include "parallel/host_memory.hpp"
#include "table/distinct.hpp"

namespace leanset {
namespace {

/// More folds leave each model more rows. That matters most where rows are few, and there it also
/// costs least.
bool is_small(const Table& table) {
  return table.rows() < 5000;
}

/// The counts that each class's F1 is made of.
class ClassTally {
 public:
  explicit ClassTally(std::size_t classes) : counts_({3, classes}) {}

  void add(ClassId actual, ClassId predicted) {
    ++counts_(tested, actual);
    ++counts_(predicted_as, predicted);
    counts_(right, actual) += actual == predicted;
  }
  void sum_over(const Communicator& comm) { comm.sum_each(counts_.values); }

  std::vector<Weight> test_rows() const {
    return {counts_.slice(tested).begin(), counts_.slice(tested).end()};
  }
  std::vector<double> f_measure() const {
    std::vector<double> scores(counts_.shape.back(), NAN);
    for (std::size_t label = 0; label < scores.size(); ++label) {
      if (counts_(tested, label) == 0) continue;
      scores[label] = 2 * static_cast<double>(counts_(right, label)) /
                      static_cast<double>(counts_(tested, label) + counts_(predicted_as, label));
    }
    return scores;
  }

 private:
  static constexpr std::size_t tested = 0;
  static constexpr std::size_t predicted_as = 1;
  static constexpr std::size_t right = 2;

  Grid<Weight> counts_;
};

/// Puts the ranks' votes in the order of their rows, once on each host.
Array<Votes> votes_by_row(const Communicator& comm, const std::vector<Votes>& own) {
  const Array<Votes> all = concatenate<Votes>(comm, own);
  return fill_on_host<Votes>(comm, all.size(), [&](std::span<Votes> ordered) {
    const Run part = part_on_host(comm, all.size());
    for (const Votes& votes : all.span().subspan(part.first, part.count))
      ordered[votes.row] = votes;
  });
}

}  // namespace

CrossValidation::CrossValidation(const Communicator& comm, const Table& table,
                                 const Learner& learner, std::uint64_t seed)
    : comm_(comm),
      table_(table),
      learner_(learner),
      seed_(seed),
      folds_(table, {.count = is_small(table) ? 5 : 3, .seed = seed}) {
  const RowGroups groups = group_by_features(table);
  std::vector<Votes> own;
  const auto add_votes = [&](Row row, std::span<const double> scores) {
    const Row group = groups.group_of_row[row];
    const Row first = groups.first_row[group];
    const std::size_t end =
        group + 1 < groups.first_row.size() ? groups.first_row[group + 1] : table.rows();
    own.push_back(collect_votes(table, row, {first, end - first}, scores));
  };

  const std::size_t classes = table.classes.size();
  ClassTally all(classes);
  ClassTally compared(classes);
  score_held_out_rows(comm, table, folds_, folds(), learner, seed,
                      [&](int fold, Row row, std::span<const double> scores) {
                        add_votes(row, scores);
                        const ClassId predicted = first_highest(scores);
                        all.add(table.labels[row], predicted);
                        if (fold < compared_folds()) compared.add(table.labels[row], predicted);
                      });
  if (comm.is_root()) {
    const std::vector<double> even(classes, 1 / static_cast<double>(classes));
    for (Row row = 0; row < table.rows(); ++row) {
      if (folds_.unit_of(row) >= folds_.units()) add_votes(row, even);
    }
  }
  votes_ = votes_by_row(comm, own);
  all.sum_over(comm);
  compared.sum_over(comm);
  f_measure_ = all.f_measure();
  compared_f_measure_ = compared.f_measure();
}

int CrossValidation::compared_folds() const {
  return is_small(table_) ? folds() : std::min(folds(), 1);
}

std::optional<HarderTest> CrossValidation::without_features(
    std::span<const std::size_t> features) const {
  HarderTest result{.name = std::string(HarderTest::without_features),
                    .usual_f_measure = compared_f_measure_};
  std::vector<std::size_t> kept;
  for (std::size_t feature = 0; feature < table_.features.size(); ++feature) {
    if (std::ranges::find(features, feature) == features.end()) {
      kept.push_back(feature);
    } else {
      result.columns.push_back(table_.features[feature].name);
    }
  }
  if (kept.empty() || features.empty() || folds() == 0) return std::nullopt;
  ClassTally tally(table_.classes.size());
  score_held_out_rows(comm_, take_features(table_, kept), folds_, compared_folds(), learner_, seed_,
                      [&](int, Row row, std::span<const double> scores) {
                        tally.add(table_.labels[row], first_highest(scores));
                      });
  tally.sum_over(comm_);
  result.f_measure = tally.f_measure();
  result.test_rows = tally.test_rows();
  return result;
}

std::optional<HarderTest> CrossValidation::split_by(Shard shard, const Column& column,
                                                    SplitBy by) const {
  if (folds() < 2) return std::nullopt;
  shard.table.metadata = {column};
  // The model gets as large a share of the rows as one of the cross-validation does.
  const Sides sides = choose_test_rows(comm_, shard.table, {1.0 / folds(), by, seed_});
  if (comm_.sum(std::ranges::count(sides, Side::test)) == 0) return std::nullopt;
  const Table training = whole_distinct_rows(comm_, take_side(comm_, shard, sides, Side::training));
  const Table test = whole_distinct_rows(comm_, take_side(comm_, shard, sides, Side::test));
  HarderTest result = train_and_test(training, test);
  result.name = by == SplitBy::order ? HarderTest::later_traffic : HarderTest::unseen_hosts;
  result.columns = {column.name};
  return result;
}

std::optional<HarderTest> CrossValidation::on_test_rows(const Table& test) const {
  const std::vector<std::uint8_t> is_novel = novel_rows(table_, test);
  std::vector<Row> rows;
  for (Row row = 0; row < test.rows(); ++row) {
    if (is_novel[row] != 0 && test.labels[row] != no_class) rows.push_back(row);
  }
  if (rows.empty()) return std::nullopt;
  HarderTest result = train_and_test(table_, take_rows_on_host(comm_, test, rows));
  result.name = HarderTest::test_file;
  return result;
}

HarderTest CrossValidation::train_and_test(const Table& training, const Table& test) const {
  const Predictions predictions = train_and_predict(comm_, training, test, learner_, seed_);
  ClassTally tally(test.classes.size());
  for (Row row = 0; row < test.rows(); ++row) tally.add(test.labels[row], predictions.classes[row]);
  HarderTest result{.usual_f_measure = f_measure_,
                    .f_measure = tally.f_measure(),
                    .test_rows = tally.test_rows()};
  // A class that training lacks has no score to compare with.
  result.f_measure.resize(f_measure_.size());
  result.test_rows.resize(f_measure_.size());
  return result;
}

}  // namespace leanset
