#include <gmock/gmock.h>

#include <atomic>
#include <cstdlib>
#include <numeric>
#include <thread>

#include "parallel/node_memory.hpp"
#include "parallel/work_queue.hpp"
#include "support/world.hpp"

namespace leanset {
namespace {

using testing::Each;
using testing::ElementsAreArray;

// As between hosts, a long message then moves only while its sender is inside MPI.
[[maybe_unused]] const int no_single_copy =
    setenv("OMPI_MCA_btl_vader_single_copy_mechanism", "none", 1);

std::vector<std::int64_t> counting(std::size_t count, std::int64_t first = 0) {
  std::vector<std::int64_t> values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

TEST(CommunicatorOnRanks, DeliversMessagesOfEveryLength) {
  const auto message = [](int from, int to) { return counting(from * to * 5000, from - to); };
  std::vector<std::vector<std::int64_t>> outgoing(world().size());
  for (int to = 0; to < world().size(); ++to) outgoing[to] = message(world().rank(), to);
  const auto incoming = world().all_to_all(outgoing);
  for (int from = 0; from < world().size(); ++from) {
    EXPECT_EQ(incoming[from], message(from, world().rank()));
  }
}

TEST(CommunicatorOnRanks, SumsBeyond32BitsAndGathersText) {
  EXPECT_EQ(world().sum(std::int64_t{1} << 40), std::int64_t{world().size()} << 40);
  const auto texts = [](int rank) {
    return std::vector<std::string>{"", std::string(rank, '\0'), std::to_string(rank)};
  };
  const auto gathered = world().all_gather(texts(world().rank()));
  for (int from = 0; from < world().size(); ++from) EXPECT_EQ(gathered[from], texts(from));
}

TEST(NodeMemoryOnRanks, AssemblesInterleavedRuns) {
  std::vector<leanset::Run> runs;
  std::vector<std::int64_t> values;
  for (std::uint64_t first = 2 * world().rank(); first < 10; first += 2 * world().size()) {
    runs.push_back({first, 2});
    for (const std::int64_t value : counting(2, first)) values.push_back(value);
  }
  EXPECT_THAT(assemble<std::int64_t>(world(), runs, values).span(), ElementsAreArray(counting(10)));
}

TEST(WorkQueueOnRanks, HandsOutEachItemOnce) {
  for (const std::size_t count : {0, 1, 5, 100}) {
    std::vector<std::int64_t> taken(count);
    WorkQueue queue(world(), count);
    while (const auto item = queue.next()) ++taken[*item];
    world().sum_each(taken);
    EXPECT_THAT(taken, Each(1));
  }
}

TEST(ErrandsOnRanks, BringEveryResultToTheRoot) {
  std::vector<int> collected(40);
  const auto compute = [](std::size_t item) { return counting(item * 500, item); };
  const auto collect = [&](std::size_t item, std::span<const std::int64_t> result) {
    collected[item] += std::ranges::equal(result, compute(item)) ? 1 : 100;
  };
  EXPECT_TRUE(run_errands(world(), {collected.size(), compute, collect}));
  EXPECT_THAT(collected, Each(world().is_root() ? 1 : 0));
}

TEST(ErrandsOnRanks, TheRootWorksOnWhileALongResultIsHalfSent) {
  if (world().size() == 1) GTEST_SKIP() << "it needs a worker";
  const NodeBytes shared = allocate_on_node(world(), sizeof(int));
  const std::atomic_ref items_of_root(*reinterpret_cast<int*>(shared.memory.get()));
  const auto pause = [] { std::this_thread::sleep_for(std::chrono::milliseconds(1)); };
  const bool is_sender = world().rank() == 1;
  int items = 0;
  const auto compute = [&](std::size_t) {
    pause();
    if (world().is_root()) ++items_of_root;
    if (!is_sender) return counting(1);
    if (++items == 1) return counting(1 << 20);
    const int enough = items_of_root + 5;
    for (int wait = 0; wait < 10'000 && items_of_root < enough; ++wait) pause();
    EXPECT_GE(items_of_root, enough);
    return counting(1);
  };
  run_errands(world(),
              {std::size_t{1} << 50, compute, [](auto, auto) {}, [&] { return items == 2; }});
}

TEST(ErrandsOnRanks, OneRankStopsThemAll) {
  const Errands endless{.count = std::size_t{1} << 50,
                        .compute = [](std::size_t) { return counting(1); },
                        .collect = [](std::size_t, std::span<const std::int64_t>) {},
                        .should_stop = [] { return world().rank() == world().size() - 1; }};
  EXPECT_FALSE(run_errands(world(), endless));
}

}  // namespace
}  // namespace leanset
