#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "leanset/parallel/communicator.hpp"
#include "leanset/parallel/monitor.hpp"
#include "leanset/table/shard.hpp"

namespace leanset {

/// A column is given by its name, loosely, or by its number from 1.
struct ReadOptions {
  std::string label;
  std::vector<std::string> drop;
  std::vector<std::string> keep;
  std::vector<std::string> nominal;
  std::optional<std::int64_t> head;
  /// "raw", "family", "binary" or the path of a map. If empty, the layout's default.
  std::string classes;
  std::string normal;
  std::string encoding;
  /// At most one of these. The column becomes the table's only aside, and is not a feature. For
  /// `order_by` it is numeric, with dates as seconds.
  std::string order_by;
  std::string group_by;
};

/// What was read. It is the same on every rank.
struct DataSummary {
  std::vector<std::string> input_names;
  std::vector<std::int64_t> input_sizes;
  std::vector<std::string> input_checksums;
  std::int64_t rows = 0;
  std::int64_t unlabelled_rows = 0;
  std::string label;
  std::vector<std::string> classes;
  std::vector<Weight> class_counts;
  std::vector<std::string> features;
  std::vector<std::string> left_out;
  std::vector<std::string> left_out_reasons;
};

struct Data {
  Shard shard;
  DataSummary summary;
};

/// Reads the files as one table, each rank parsing its share. "-" is standard input.
Data read_data(const Communicator& comm, const std::vector<std::string>& paths,
               const ReadOptions& options, Monitor& monitor);

/// Reads rows that conform to the training data (see Table).
Data read_test_data(const Communicator& comm, const std::vector<std::string>& paths,
                    const Data& training, const ReadOptions& options, Monitor& monitor);

}  // namespace leanset
