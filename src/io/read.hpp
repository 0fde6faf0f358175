#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "leanset/data.hpp"
#include "parallel/communicator.hpp"
#include "parallel/monitor.hpp"
#include "table/shard.hpp"

namespace leanset {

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
