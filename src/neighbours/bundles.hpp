#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "neighbours/tree.hpp"

namespace leanset {

/// Search beside nominal features that have many values, such as addresses.
///
/// Thousands of rows may differ in nothing but a rare value, and then all tie. So the tree holds
/// one point for each such *bundle* of rows of a class, which differs from every query on that
/// axis. The few rows that do share a query's value are looked up, and leave their bundles.
class Bundles {
 public:
  /// Also builds the tree of the bundles.
  Bundles(const Communicator& comm, const Table& table, const Sample& sample, Tree& tree);

  /// Bundle by bundle, in the order of their places.
  std::span<const Row> rows() const { return rows_.span(); }
  /// Turns the point of a row's bundle into the row's own.
  void restore_codes(Row row, std::span<double> point) const;

  /// See `NeighbourIndex::search`.
  void search(const Tree& tree, std::span<const double> queries, std::span<Nearest> nearest,
              std::size_t listed) const;

 private:
  /// The rows that have a rare code on one axis.
  struct Directory {
    std::size_t axis;
    Codes codes;
    /// The codes that are not rare, rising.
    std::vector<Code> common;
    /// The rare code that stands for all of them in the tree.
    Code stand_in;
    /// Rising, with the code in the upper half and the position in `rows_` in the lower.
    Array<std::uint64_t> entries;

    /// Finds the rare codes among these rows. Returns the codes with the stand-in for those.
    Codes merge_rare_codes(std::size_t dictionary_size, std::span<const Row> rows);
    std::span<const std::uint64_t> rows_with(Code code) const;
  };

  /// Hides the query's rare codes, and offers the rows that share one. Returns their positions.
  std::vector<Row> offer_sharers(const Tree& tree, std::span<double> query, Nearest& nearest) const;
  void offer_others(Neighbour bundle, std::span<const Row> sharers, std::size_t listed,
                    Nearest& nearest) const;

  Array<Row> rows_;
  Array<Weight> weights_;
  /// Where each place's rows start, and then where the last one's end.
  Array<Row> starts_;
  std::vector<Directory> directories_;
};

}  // namespace leanset
