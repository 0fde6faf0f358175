#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/command.hpp"
#include "leanset/archive/results.hpp"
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

/// Throws a UsageError unless there will be test rows.
void require_test_rows(const TestRowOptions& rows);

struct TrainingAndTest {
  Shard training;
  /// It conforms to `training`. There is none without --test or --holdout.
  std::optional<Shard> test;
};

/// Enters what it read in `results`: all of DATA, the rows held out included, and the --test files.
TrainingAndTest read_training_and_test(const Context& context, const TestRowOptions& rows,
                                       Results& results);

}  // namespace leanset::cli
