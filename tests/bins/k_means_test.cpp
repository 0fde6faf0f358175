#include "bins/k_means.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/random.hpp"
#include "bins/bins.hpp"

namespace leanset {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using Values = std::span<const double>;

constexpr long double infinity = std::numeric_limits<long double>::infinity();

/// The sum of squares of each leading run, by Welford's recurrence, which does not cancel.
std::vector<long double> run_costs(Values values) {
  std::vector<long double> costs{0};
  long double mean = 0;
  for (const double value : values) {
    const long double offset = value * 1.0L - values.front();
    const long double step = offset - mean;
    mean += step / costs.size();
    costs.push_back(costs.back() + step * (offset - mean));
  }
  return costs;
}

long double try_every_partition(Values values, std::size_t clusters) {
  const auto costs = run_costs(values);
  if (clusters == 1) return costs.back();
  long double best = infinity;
  for (std::size_t end = 1; end + clusters - 1 <= values.size(); ++end) {
    best = std::min(best, costs[end] + try_every_partition(values.subspan(end), clusters - 1));
  }
  return best;
}

long double plain_dynamic_programming(Values values, std::size_t clusters) {
  std::vector best(values.size() + 1, std::vector(clusters + 1, infinity));
  best[0][0] = 0;
  for (std::size_t first = 0; first < values.size(); ++first) {
    const auto costs = run_costs(values.subspan(first));
    for (std::size_t length = 1; length < costs.size(); ++length) {
      auto& next = best[first + length];
      for (std::size_t k = 1; k <= clusters; ++k) {
        next[k] = std::min(next[k], best[first][k - 1] + costs[length]);
      }
    }
  }
  return best.back().back();
}

void expect_cost(Values values, std::size_t clusters, long double least) {
  const auto ends = k_means(values, clusters);
  ASSERT_EQ(ends.size(), clusters);
  ASSERT_EQ(ends.back(), values.size());
  long double cost = 0;
  std::size_t first = 0;
  for (const std::size_t end : ends) {
    ASSERT_LT(first, end);
    cost += run_costs(values.subspan(first, end - first)).back();
    first = end;
  }
  EXPECT_LE(cost, least * (1 + 1e-9));
}

std::vector<double> some_values(Random& random, std::size_t most) {
  const auto shape = random.below(6);
  std::vector<double> values(1 + random.below(most));
  for (double& value : values) {
    const double u = random.uniform();
    const double shapes[] = {u,
                             std::floor(u * most * 2),
                             std::pow(1e27, u),
                             u + 5.0 * random.below(4),
                             random.below(3) * 1e15 + std::floor(u * 1000),
                             random.below(5) == 0 ? (u - 0.5) * 2 * 1.7e308 : u * 1e-300};
    value = shapes[shape];
  }
  std::ranges::sort(values);
  values.erase(std::unique(values.begin(), values.end()), values.end());
  return values;
}

TEST(KMeans, EqualsExhaustiveSearch) {
  for (std::uint64_t seed = 0; seed < 3000; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const auto values = some_values(random, 12);
    const std::size_t clusters = 1 + random.below(values.size());
    expect_cost(values, clusters, try_every_partition(values, clusters));
  }
}

TEST(KMeans, EqualsPlainDynamicProgrammingOnLongerLists) {
  for (std::uint64_t seed = 0; seed < 120; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const auto values = some_values(random, 500);
    const std::size_t clusters = 1 + random.below(std::min<std::size_t>(values.size(), 25));
    expect_cost(values, clusters, plain_dynamic_programming(values, clusters));
  }
}

Bins bins_of(const std::vector<double>& cells, std::size_t count, Scale scale) {
  const Table table{.features = {numeric_column("x", cells)},
                    .classes = {"a"},
                    .labels = std::vector<ClassId>(cells.size())};
  return fit_bins(table.features[0], count_values(table, 0), count, scale);
}

TEST(Bins, CountEachValueOnceAndCoverEveryNumber) {
  const Bins bins = bins_of({0, 0, 0, 0, 2, NAN, 10, 12}, 2, Scale::linear);
  EXPECT_THAT(bins.centres, ElementsAre(1, 11));
  EXPECT_THAT(bins.edges, ElementsAre(6));
  const Column binned = bin_column(numeric_column("x", {{-1e9, 6, 6.01, 1e9, NAN}}), bins);
  EXPECT_EQ(binned.name, "x_bin");
  const auto bin = [&](Row row) { return binned.numbers[binned.codes[row]]; };
  EXPECT_THAT((std::vector{bin(0), bin(1), bin(2), bin(3)}), ElementsAre(0, 0, 1, 1));
  EXPECT_EQ(binned.codes[4], missing_code);
}

TEST(Bins, GiveFewValuesABinEachEvenIfTheirScaledValuesRoundAlike) {
  const std::vector<double> values{-3, 1e27, std::nextafter(1e27, 2e27)};
  const Bins bins = bins_of(values, 25, Scale::asinh);
  EXPECT_EQ(bins.centres, values);
  EXPECT_EQ(bins.edges.back(), 1e27);
  EXPECT_TRUE(bins_of({NAN}, 25, Scale::automatic).centres.empty());
}

TEST(Bins, UseAsinhForAHeavyTailOnly) {
  EXPECT_EQ(bins_of({10, 200, 400, 700, 1000}, 2, Scale::automatic).scale, Scale::linear);
  const Bins heavy = bins_of({0, 0, 0, 1e6}, 2, Scale::automatic);
  EXPECT_EQ(heavy.scale, Scale::asinh);
  EXPECT_THAT(heavy.edges, ElementsAre(DoubleNear(std::sqrt(1e6 / 2), 0.01)));
}

}  // namespace
}  // namespace leanset
