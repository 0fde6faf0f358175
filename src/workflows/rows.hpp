#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "io/read.hpp"
#include "leanset/data.hpp"
#include "leanset/learner.hpp"
#include "table/split.hpp"
#include "workflows/job.hpp"

namespace leanset {

/// Refuses, before any work is done, an archive or an export that would replace an input.
void check_files(Job& job, const Input& input, const ReadOptions& reading, const Input& test = {},
                 const std::string& export_path = {});

/// Reads the input, and adds its DataSummary and any Leaks to the results. `compared` is as for
/// `read_data`.
Data read_rows(Job& job, const Input& input, const ReadOptions& reading, const KeptRows& keep = {},
               const std::vector<Input>& compared = {});

/// Reads every row of a test input, labelled or not, with its source row. Adds its TestDataSummary
/// and any UnseenLabels.
Data read_rows_to_compare(Job& job, const Data& training, const Input& input,
                          const ReadOptions& reading);

struct TrainingAndTest {
  Shard training;
  /// It conforms to `training`. There is none unless test rows were asked for.
  std::optional<Shard> test;
  std::shared_ptr<const RowOrigin> origin;
};

/// When there are test rows, beside when TestRows asks for them, or an order or a group implies a
/// holdout.
enum class Testing {
  if_asked,
  /// The same, for a search that splits the training rows too. It may go by order or by group
  /// without a holdout.
  if_asked_for_a_search,
  /// Also if `pick` marked some of the input's rows.
  if_marked,
  /// As `if_marked`, and without test rows it throws a UsageError.
  required,
};

/// The DataSummary that it adds is of the whole input, the rows held out included. It also adds any
/// UnseenLabels. No picked row is ever a test row: those marked as random serve in their place.
TrainingAndTest read_training_and_test(Job& job, const Input& input, const ReadOptions& reading,
                                       const TestRows& test, const KeptRows& keep = {},
                                       Testing testing = Testing::if_asked,
                                       ShareOf share_of = ShareOf::all_rows);

SplitBy split_by(const ReadOptions& reading);

/// Throws a UsageError unless there will be test rows.
void require_test_rows(const ReadOptions& reading, const TestRows& test);
/// Throws a UsageError unless there are learners, with names that an archive can keep.
void require_learners(std::span<const LearnerPtr> learners);

}  // namespace leanset
