#include <gmock/gmock.h>
#include <unistd.h>

#include <atomic>
#include <filesystem>
#include <fstream>
#include <numeric>
#include <thread>

#include "archive/bulk.hpp"
#include "base/option_name.hpp"
#include "leanset/mpi.hpp"
#include "parallel/cores.hpp"
#include "parallel/host_memory.hpp"
#include "parallel/map.hpp"
#include "parallel/monitor.hpp"
#include "parallel/ranks.hpp"
#include "parallel/state.hpp"
#include "support/world.hpp"

namespace leanset {
namespace {

using testing::AllOf;
using testing::Each;
using testing::ElementsAreArray;
using testing::HasSubstr;
using testing::StartsWith;
using testing::Throws;
using testing::ThrowsMessage;
using Values = std::vector<std::int64_t>;

constexpr std::size_t endless = std::size_t{1} << 50;

/// The ranks of the test program, or if it has only one, several numbers of threads.
std::vector<Context> teams() {
  if (world().size() > 1) return {{.ranks = std::make_shared<Communicator>(world())}};
  return {{.threads = 1}, {.threads = 2}, {.threads = 5}};
}

void on_each_team(const std::function<void(const Communicator&)>& job) {
  for (const Context& team : teams()) run_on_ranks(team, job);
}

bool is_last(const Communicator& comm) {
  return comm.rank() == comm.size() - 1;
}

Values counting(std::size_t count, std::int64_t first = 0) {
  Values values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

/// Gives up after a minute, so that a fault fails the test and does not hang it.
bool eventually(const std::function<bool()>& condition) {
  for (int wait = 0; wait < 60'000 && !condition(); ++wait) usleep(1000);
  return condition();
}

void expect_delivery(const Communicator& comm, std::size_t scale) {
  const auto message = [&](int from, int to) { return counting(from * to * scale, from - to); };
  std::vector<Values> outgoing(comm.size());
  for (int to = 0; to < comm.size(); ++to) outgoing[to] = message(comm.rank(), to);
  const auto exchanged = comm.all_to_all(outgoing);
  const auto everywhere = comm.all_gather(message(comm.rank(), 1));
  const auto on_root = comm.gather(message(comm.rank() + 1, 1));
  for (int from = 0; from < comm.size(); ++from) {
    EXPECT_EQ(exchanged[from], message(from, comm.rank()));
    EXPECT_EQ(everywhere[from], message(from, 1));
    EXPECT_EQ(on_root[from], comm.is_root() ? message(from + 1, 1) : Values());
    EXPECT_EQ(comm.broadcast(message(comm.rank(), 2), from), message(from, 2));
  }

  Values sums = counting(scale, comm.rank());
  comm.sum_each(sums);
  for (std::size_t i = 0; i < scale; ++i) {
    EXPECT_EQ(sums[i], i * comm.size() + comm.size() * (comm.size() - 1) / 2);
  }
}

TEST(CommunicatorOnRanks, DeliversMessagesOfEveryLength) {
  on_each_team([](const Communicator& comm) {
    for (const std::size_t scale : {0, 1, 5000}) expect_delivery(comm, scale);
  });
}

TEST(CommunicatorOnRanks, AdoptsPartOfTheRanksAndSendsInPieces) {
  if (world().size() == 1) {
    EXPECT_THAT([] { adopt_ranks(MPI_COMM_NULL); }, Throws<Error>());
    return;
  }
  const bool is_left_out = world().size() > 2 && world().is_root();
  MPI_Comm part = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, is_left_out ? 1 : 0, -world().rank(), &part);
  setenv("LEANSET_MESSAGE_BYTES", "37", 1);
  const Context context{.ranks = adopt_ranks(part)};
  unsetenv("LEANSET_MESSAGE_BYTES");
  MPI_Comm_free(&part);
  run_on_ranks(context, [&](const Communicator& comm) {
    EXPECT_EQ(comm.rank(), is_left_out ? 0 : world().size() - 1 - world().rank());
    expect_delivery(comm, 7);
  });
}

TEST(CommunicatorOnRanks, SumsBeyond32BitsAndGathersText) {
  on_each_team([](const Communicator& comm) {
    EXPECT_EQ(comm.sum(std::int64_t{1} << 40), std::int64_t{comm.size()} << 40);
    const auto texts = [](int rank) {
      return std::vector<std::string>{"", std::string(rank, '\0'), std::to_string(rank)};
    };
    const auto gathered = comm.all_gather(texts(comm.rank()));
    for (int from = 0; from < comm.size(); ++from) EXPECT_EQ(gathered[from], texts(from));
  });
}

TEST(HostMemoryOnRanks, AssemblesInterleavedRunsAndSharesTheLeadersValues) {
  on_each_team([](const Communicator& comm) {
    std::vector<leanset::Run> runs;
    Values values;
    for (std::uint64_t first = 2 * comm.rank(); first < 10; first += 2 * comm.size()) {
      runs.push_back({first, 2});
      for (const std::int64_t value : counting(2, first)) values.push_back(value);
    }
    EXPECT_THAT(assemble<std::int64_t>(comm, runs, values).span(), ElementsAreArray(counting(10)));
    EXPECT_THAT(share_on_host<std::int64_t>(comm, counting(3, comm.rank())).span(),
                ElementsAreArray(counting(3)));
  });
}

TEST(MapOnRanks, HandsOutEachItemOnce) {
  on_each_team([](const Communicator& comm) {
    for (const std::size_t count : {0, 1, 5, 100}) {
      Values taken(count);
      parallel_for(comm, count, [&](std::size_t item) { ++taken[item]; });
      const auto mapped =
          parallel_map(comm, count, [](std::size_t item) { return counting(item); });
      comm.sum_each(taken);
      EXPECT_THAT(taken, Each(1));
      for (std::size_t item = 0; item < count; ++item) EXPECT_EQ(mapped[item], counting(item));
    }
  });
}

TEST(MapOnRanks, BringsEveryResultToTheRoot) {
  on_each_team([](const Communicator& comm) {
    std::vector<int> collected(40);
    const auto compute = [](std::size_t item) { return counting(item * 500, item); };
    const auto collect = [&](std::size_t item, const Values& result) {
      collected[item] += result == compute(item) ? 1 : 100;
    };
    parallel_map(comm, collected.size(), compute, Collector<Values>{collect});
    EXPECT_THAT(collected, Each(comm.is_root() ? 1 : 0));
  });
}

TEST(MapOnRanks, CollectsLongResultsWhileEveryRankIsComputing) {
  on_each_team([](const Communicator& comm) {
    const HostBytes shared = allocate_on_host(comm, sizeof(int));
    const std::atomic_ref collected(*reinterpret_cast<int*>(shared.memory.get()));
    // The last items occupy all the ranks until the first ones have been collected.
    const int first_items = 2 * comm.size();
    const auto compute = [&](std::size_t item) {
      if (std::cmp_less(item, first_items)) return counting(1 << 17);
      EXPECT_TRUE(eventually([&] { return collected >= first_items; }));
      return Values();
    };
    parallel_map(comm, first_items + comm.size(), compute,
                 Collector<Values>{[&](std::size_t, const Values&) { ++collected; }});
  });
}

TEST(MapOnRanks, AStopCollectsEveryItemThatWasBegun) {
  for (Context team : teams()) {
    std::atomic<int> begun = 0;
    int collected = 0;
    bool was_told = false;
    team.should_stop = [&] { return is_last(world()) && begun >= 3; };
    const auto compute = [&](std::size_t) {
      ++begun;
      return usleep(1000);
    };
    const Collector<int> collector{[&](std::size_t, int) { ++collected; },
                                   [&](bool stopping) { was_told = stopping; }};
    EXPECT_THROW(
        run_on_ranks(team, [&](auto& comm) { parallel_map(comm, endless, compute, collector); }),
        Stopped);
    EXPECT_EQ(world().sum(collected), world().sum(begun));
    EXPECT_EQ(was_told, world().is_root());
  }
}

TEST(MapOnRanks, TheCollectorCanSaveBeforeAFailedItemEndsTheMap) {
  for (const Context& team : teams()) {
    bool was_told = false;
    const auto job = [&](const Communicator& comm) {
      const auto compute = [&](std::size_t) {
        return is_last(comm) ? throw Error("") : usleep(1000);
      };
      parallel_map(
          comm, endless, compute,
          Collector<int>{[](std::size_t, int) {}, [&](bool stopping) { was_told = stopping; }});
    };
    EXPECT_THROW(run_on_ranks(team, job), Error);
    EXPECT_EQ(was_told, world().is_root());
  }
}

/// Jobs that never end by themselves. Each calls `step` again and again.
std::vector<std::function<void(const Communicator&)>> endless_jobs(
    const std::function<void(const Communicator&)>& step) {
  const auto collectives = [=](const Communicator& comm) {
    while (comm.sum(1) > 0) step(comm);
  };
  const auto loop = [=](const Communicator& comm) {
    parallel_for(comm, endless, [&](std::size_t) { step(comm); });
  };
  const auto map = [=](const Communicator& comm) {
    const auto compute = [&](std::size_t) {
      step(comm);
      return usleep(1000);
    };
    parallel_map(comm, endless, compute, Collector<int>{[](std::size_t, int) {}});
  };
  return {collectives, loop, map};
}

TEST(FailureOnRanks, OneRankStopsThemAll) {
  for (Context team : teams()) {
    std::atomic<int> steps = 0;
    team.should_stop = [&] { return is_last(world()) && steps > 10; };
    for (const auto& job : endless_jobs([&](const Communicator&) { ++steps; })) {
      steps = 0;
      EXPECT_THROW(run_on_ranks(team, job), Stopped);
    }
  }
}

TEST(FailureOnRanks, OneRanksErrorReachesEveryCallerWithItsKindAndItsOptions) {
  const auto fail_on_last = [](const Communicator& comm) {
    if (is_last(comm)) throw UsageError(option_name("max-loss") + " is wrong");
  };
  for (const Context& team : teams()) {
    for (const auto& job : endless_jobs(fail_on_last)) {
      EXPECT_THAT([&] { run_on_ranks(team, job); },
                  Throws<UsageError>(testing::Property(
                      &Error::unspelt_message, StartsWith(option_name("max-loss") + " is wrong"))));
    }
  }
}

TEST(FailureOnRanks, TheLowestRanksErrorWins) {
  for (const Context& team : teams()) {
    const auto job = [](const Communicator& comm) { throw Error(std::to_string(comm.rank())); };
    EXPECT_THAT([&] { run_on_ranks(team, job); }, ThrowsMessage<Error>(testing::StrEq("0")));
  }
}

TEST(FailureOnRanks, ErrorsInTheMiddleOfACollectiveOrInACollectorHangNoRank) {
  const auto no_room = [](const Communicator& comm) {
    std::vector<Values> room(comm.size(), counting(1 << 16));
    const Values sent = counting(1 << 16);
    comm.exchange(std::vector(comm.size(), std::as_bytes(std::span(sent))), [&](int from, auto) {
      if (is_last(comm) && from == 0) throw Error("broken");
      return reinterpret_cast<std::byte*>(room[from].data());
    });
  };
  const auto no_collecting = [](const Communicator& comm) {
    parallel_map(
        comm, endless, [](std::size_t) { return usleep(1000); },
        Collector<int>{[](std::size_t, int) { throw Error("broken"); }});
  };
  for (const Context& team : teams()) {
    EXPECT_THAT([&] { run_on_ranks(team, no_room); }, ThrowsMessage<Error>(StartsWith("broken")));
    EXPECT_THAT([&] { run_on_ranks(team, no_collecting); },
                ThrowsMessage<Error>(StartsWith("broken")));
  }
}

TEST(FailureOnRanks, CallsNest) {
  const Context team{.ranks = std::make_shared<Communicator>(world())};
  for (const bool fails_inside : {false, true}) {
    const auto outer = [&](const Communicator& comm) {
      if (is_last(comm) && !fails_inside) throw Error("broken");
      run_on_ranks(team, [](const Communicator& inner) {
        if (is_last(inner)) throw Error("broken");
      });
    };
    EXPECT_THAT(
        [&] { run_on_ranks(team, outer); },
        ThrowsMessage<Error>(testing::MatchesRegex("broken( \\(rank [0-9]+ on [^ ]+\\))?")));
  }
}

TEST(FailureOnRanks, AFailedRankMayGiveUpOnThoseThatDoNotCome) {
  if (world().size() != 2) GTEST_SKIP() << "it takes seconds, so one number of ranks is enough";
  const HostBytes shared = allocate_on_host(world(), sizeof(int));
  const std::atomic_ref calls(*reinterpret_cast<int*>(shared.memory.get()));
  const auto give_up = [&](const Error& error) {
    EXPECT_THAT(error.what(), StartsWith("broken (rank 0 on "));
    ++calls;
  };
  const auto job = [&](const Communicator& comm) {
    if (comm.is_root()) throw Error("broken");
    eventually([&] { return calls > 0; });
  };
  EXPECT_THROW(run_on_ranks({.ranks = adopt_ranks(MPI_COMM_WORLD, give_up)}, job), Error);
  EXPECT_EQ(calls, 1);
}

TEST(Threads, LeaveABulkThatTheRootReadsAlone) {
  Bulk kept;
  run_on_ranks({.threads = 3}, [&](const Communicator& comm) {
    const Values own = counting(2 * comm.rank(), comm.rank() * (comm.rank() - 1));
    const Bulk bulk = bulk_of_ranks(comm, {own.size() / 2, 2},
                                    [own](auto row, auto column) { return own[2 * row + column]; });
    if (comm.is_root()) kept = bulk;
  });
  Values values;
  kept.read([&](auto rows) { std::ranges::copy(rows, std::back_inserter(values)); });
  EXPECT_EQ(values, counting(6));
}

TEST(Threads, PassOnTheExceptionItself) {
  struct Foreign {};
  const auto job = [](const Communicator& comm) {
    if (is_last(comm)) throw Foreign();
    comm.barrier();
  };
  EXPECT_THROW(run_on_ranks({.threads = 3}, job), Foreign);
}

TEST(Threads, TheCallerIsTheRootAndTheirNumberIsChecked) {
  const auto caller = std::this_thread::get_id();
  run_on_ranks({}, [&](const Communicator& comm) {
    EXPECT_EQ(comm.size(), allowed_cores());
    EXPECT_EQ(comm.is_root(), std::this_thread::get_id() == caller);
  });
  for (const int threads : {-1, 0, 1025}) {
    EXPECT_THAT([&] { run_on_ranks({.threads = threads}, [](auto&) {}); },
                ThrowsMessage<UsageError>(AllOf(HasSubstr("threads"), HasSubstr("1024"))));
  }
}

TEST(Threads, EachCountsItsOwnCpuTimeAndThatOfItsWorker) {
  run_on_ranks({.threads = 2}, [](const Communicator& comm) {
    Monitor monitor;
    const auto burn = [](std::size_t) {
      const double start = thread_seconds();
      while (thread_seconds() < start + 0.05) continue;
      return 0;
    };
    monitor.time(comm, "one item",
                 [&] { parallel_map(comm, 1, burn, Collector<int>{[](std::size_t, int) {}}); });
    const Timing timing = monitor.timing(comm);
    EXPECT_GE(timing.busy_seconds.front(), 0.05);
    EXPECT_GT(timing.imbalance.front(), 1.5);
  });
}

std::optional<int> quota_given(const std::vector<std::pair<std::string, std::string>>& files) {
  namespace fs = std::filesystem;
  const std::string root = testing::TempDir() + "leanset-cgroups-" + std::to_string(getpid());
  for (const auto& [path, text] : files) {
    fs::create_directories(fs::path(root + path).parent_path());
    std::ofstream(root + path) << text;
  }
  const std::optional<int> quota = cpu_quota(root);
  fs::remove_all(root);
  return quota;
}

TEST(Cores, TheQuotaIsTheLeastOfAnyControlGroupAbove) {
  EXPECT_EQ(quota_given({}), std::nullopt);
  EXPECT_EQ(
      quota_given({{"/proc/self/cgroup", "0::/\n"}, {"/sys/fs/cgroup/cpu.max", "max 100000\n"}}),
      std::nullopt);
  EXPECT_EQ(quota_given({{"/proc/self/cgroup", "0::/a/b/c\n"},
                         {"/sys/fs/cgroup/cpu.max", "800000 100000\n"},
                         {"/sys/fs/cgroup/a/cpu.max", "250000 100000\n"},
                         {"/sys/fs/cgroup/a/b/c/cpu.max", "max 100000\n"}}),
            3);
  EXPECT_EQ(quota_given({{"/proc/self/cgroup", "3:cpuset:/other\n2:cpu,cpuacct:/docker/x\n"},
                         {"/sys/fs/cgroup/cpu/other/cpu.cfs_quota_us", "1000\n"},
                         {"/sys/fs/cgroup/cpu/other/cpu.cfs_period_us", "100000\n"},
                         {"/sys/fs/cgroup/cpu/cpu.cfs_quota_us", "200000\n"},
                         {"/sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n"}}),
            2);
}

}  // namespace
}  // namespace leanset
