#include <gmock/gmock.h>

#include <numeric>

#include "leanset/learner.hpp"
#include "support/neighbour_oracle.hpp"
#include "support/world.hpp"

namespace leanset {
namespace {

std::vector<double> brute_force_shares(const Table& training, const Sample& sample,
                                       const Table& test, Row query, Weight k) {
  const Differences differences(training, sample.rows);
  std::vector<std::pair<double, Weight>> all;
  all.reserve(sample.rows.size());
  for (std::size_t i = 0; i < sample.rows.size(); ++i) {
    all.emplace_back(differences.distance(true, test, query, sample.rows[i]), sample.weights[i]);
  }
  const double last = kth_distance(all, k);
  std::vector<double> votes(training.classes.size());
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (all[i].first < last || is_tied(all[i].first, last)) {
      votes[training.labels[sample.rows[i]]] += sample.weights[i];
    }
  }
  const double total = std::accumulate(votes.begin(), votes.end(), 0.0);
  for (double& vote : votes) vote /= total;
  return votes;
}

TEST(KnnOnRanks, VotesAsBruteForceDoesOnTheSampleAlone) {
  for (std::uint64_t seed = 1; seed <= 40; ++seed) {
    Random random(seed);
    ScatterShape shape{.rows = seed == 1 ? 15000U : 200U,
                       .levels = seed % 2 * 6,
                       .missing = seed % 3 == 0 ? 0.2 : 0};
    const Table training = scatter(shape, seed);
    Sample sample;
    for (Row row = 0; row < training.rows(); row += 1 + random.below(seed)) {
      sample.rows.push_back(row);
      sample.weights.push_back(1 + random.below(3));
    }
    const int k = static_cast<int>(1 + seed % 5);
    const LearnerPtr learner = make_knn({k});
    const auto model = learner->train(world(), learner->prepare(world(), training), sample, 1);
    shape.rows = 30;
    // Gaps that the sample lacks need a second index. The third table is served by the first again.
    for (const double missing : {0.0, 0.2, 0.0}) {
      shape.missing = missing;
      const Table test = scatter(shape, random.bits());
      const auto prepared = learner->prepare(world(), test);
      const auto predictor = model->bind(world(), *prepared);
      const std::vector<ClassId> predicted = predictor->predict(all_rows(test).rows);
      const Grid<double> scores = predictor->scores(all_rows(test).rows);
      for (Row query = 0; query < test.rows(); ++query) {
        const std::vector<double> shares = brute_force_shares(training, sample, test, query, k);
        EXPECT_TRUE(std::ranges::equal(scores.slice(query), shares)) << seed << " " << query;
        EXPECT_EQ(predicted[query], std::ranges::max_element(shares) - shares.begin());
      }
    }
  }
}

TEST(KnnOnRanks, BindsTogetherAfterOneRankHasBoundAlone) {
  const Table table = scatter({}, 1);
  const LearnerPtr learner = make_knn();
  const auto prepared = learner->prepare(world(), table);
  const auto model = learner->train(world(), prepared, all_rows(table), 1);
  const std::vector<ClassId> expected =
      (world().is_root() ? *model : *learner->fit(table)).predict(table);
  EXPECT_EQ(model->bind(world(), *prepared)->predict(all_rows(table).rows), expected);
}

}  // namespace
}  // namespace leanset
