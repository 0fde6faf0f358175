#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/command.hpp"
#include "leanset/io/read.hpp"

namespace leanset::cli {

/// DATA..., how to read it, and where the test rows come from.
struct TestRowOptions {
  std::vector<std::string> data;
  ReadOptions reading;
  std::vector<std::string> test;
  std::string holdout;

  bool has_test() const { return !test.empty() || !holdout.empty(); }
};

/// All of `declare_data`'s options, then --test, --holdout, --order-by and --group-by.
void declare_test_rows(Options& options, TestRowOptions& rows);

struct TrainingAndTest {
  /// Of all of DATA, the rows held out included.
  DataSummary data;
  /// Of the --test files.
  std::optional<DataSummary> test_data;
  Shard training;
  /// It conforms to `training`. There is none without --test or --holdout.
  std::optional<Shard> test;
};

/// Throws a UsageError unless there will be test rows.
void require_test_rows(const TestRowOptions& rows);

TrainingAndTest read_training_and_test(Context& context, const TestRowOptions& rows);

/// Stores /data, and /test_data if there is any.
void store_data(Group& results, const TrainingAndTest& rows);

}  // namespace leanset::cli
