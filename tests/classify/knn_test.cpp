#include <gmock/gmock.h>

#include "classify/classifier.hpp"
#include "support/neighbour_oracle.hpp"
#include "support/world.hpp"

namespace leanset {
namespace {

ClassId brute_force_vote(const Table& training, const Sample& sample, const Table& test, Row query,
                         Weight k) {
  const Differences differences(training, sample.rows);
  std::vector<std::pair<double, Weight>> all;
  all.reserve(sample.rows.size());
  for (std::size_t i = 0; i < sample.rows.size(); ++i) {
    all.emplace_back(differences.distance(true, test, query, sample.rows[i]), sample.weights[i]);
  }
  const double last = kth_distance(all, k);
  std::vector<Weight> votes(training.classes.size());
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (all[i].first < last || is_tied(all[i].first, last)) {
      votes[training.labels[sample.rows[i]]] += sample.weights[i];
    }
  }
  return std::max_element(votes.begin(), votes.end()) - votes.begin();
}

TEST(KnnOnRanks, VotesAsBruteForceDoesOnTheSampleAlone) {
  for (std::uint64_t seed = 1; seed <= 40; ++seed) {
    Random random(seed);
    ScatterShape shape{.rows = seed == 1 ? 15000U : 200U,
                       .levels = seed % 2 * 6,
                       .missing = seed % 3 == 0 ? 0.2 : 0};
    const Table training = scatter(shape, seed);
    shape.rows = 30;
    const Table test = scatter(shape, ~seed);
    Sample sample;
    for (Row row = 0; row < training.rows(); row += 1 + random.below(seed)) {
      sample.rows.push_back(row);
      sample.weights.push_back(1 + random.below(3));
    }
    const ClassifierOptions options{.name = "knn", .neighbours = static_cast<int>(1 + seed % 5)};
    const auto classifier = make_classifier(world(), training, test, options);
    const auto predicted = classifier->train(world(), sample, 1)->predict(all_rows(test).rows);
    for (Row query = 0; query < test.rows(); ++query) {
      EXPECT_EQ(predicted[query],
                brute_force_vote(training, sample, test, query, options.neighbours))
          << "seed " << seed << " query " << query;
    }
  }
}

}  // namespace
}  // namespace leanset
