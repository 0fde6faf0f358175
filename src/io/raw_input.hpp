#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "io/coding/coder.hpp"
#include "io/inputs.hpp"
#include "io/read.hpp"

namespace leanset::io {

/// One pass over an input.
struct RawInput {
  /// It has the shard's runs, weights and source rows, the marks, the origin, and the summary's
  /// account of the files and rows. The columns and classes are still to be settled.
  Data data;
  std::unique_ptr<RawTable> table;
  /// On all ranks, by the name of the planned feature.
  std::unordered_map<std::string, std::int64_t> infinite_cells;
  /// This rank's own, if the source rows are kept.
  std::unordered_map<std::string, std::vector<std::pair<Row, double>>> listed_infinite_cells;
  /// For users, as InputReader::notes are.
  Names notes;
};

/// Completes a table's header, and says where the plan's columns are in it.
using Binder = std::function<Binding(Header&)>;

/// Codes each rank's share of all the rows. `plan` is first used after the first call of `bind`,
/// which may make it. All ranks call it together.
RawInput read_raw(const Communicator& comm, const OpenInput& input, const Plan& plan,
                  const Binder& bind, const KeptRows& keep);

}  // namespace leanset::io
