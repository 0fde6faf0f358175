#pragma once

#include <cstdint>
#include <memory>

#include "io/source.hpp"
#include "io/text/blocks.hpp"
#include "parallel/communicator.hpp"

namespace leanset::io {

/// Cuts blocks of JSON lines into rows that have a token for each column, as RowSplitter does for
/// other text.
class JsonSplitter {
 public:
  /// The header must be complete, and outlive it.
  JsonSplitter(const TextHeader& header, const SourceOptions& options);
  ~JsonSplitter();

  /// Returns the number of positions in the block. An event that is no flow takes one.
  std::int64_t split(const TextBlock& block, const BatchSink& use);
  std::uint64_t checksum() const;
  /// Says what has been passed over. All ranks call it together.
  void add_notes(const Communicator& comm, Names& notes) const;

 private:
  class Rows;
  std::unique_ptr<Rows> rows_;
};

}  // namespace leanset::io
